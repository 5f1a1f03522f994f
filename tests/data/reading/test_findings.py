import re

import pandas as pd

from diabcore.data.meaning.described import apply_meaning
from diabcore.views.reading import changes_sheet

# Each column's usual cells, and then one patient's own.
COLUMNS = {
    "sbp": (["120", "135", "150"], ["7351006241"]),
    "dbp": (["70", "75", "735"], ["80"]),
    "crp": (["3", "4.5"], ["rang 0735"]),
    "ferritin": (["30", "45"], [">7350"]),
    "platelets": (["300", "450.5"], ["1,735"]),
    "energy": (["300"], ["1.735", "1,735"]),
    "mass": (["73.5 kg", "80 kg"], ["735 lb"]),
    "doctor": (["Ward", "ward 735", "ward 735"], ["WARD 735"]),
    "seen": (["14/02/1735"], ["15/02/2018"]),
    "left": (["01/02/1735"], ["03/02/2018"]),
    "mixed": (["14/02/2018", "15/02/2018"], ["02/14/1735"]),
    "birth date": (["37351"], ["37352"]),
    "urate": ([str(300 + k) for k in range(20)], ["7351"] * 3),
}


def test_only_the_example_of_a_note_or_question_quotes_a_cell(read):
    frame = pd.DataFrame({name: (usual * 60)[: 60 - len(own)] + own for name, (usual, own) in COLUMNS.items()})
    described = apply_meaning(read(frame.to_csv(index=False)), {})
    findings = (*described.notes, *described.questions)
    assert {each.column for each in findings if re.search(r"73\.?5", each.example)} == set(COLUMNS)
    saved = [*(each.text for each in findings), changes_sheet(described).frame.to_csv()]
    assert not re.search(r"7[.,]?3[.,]?5", " ".join(saved))
