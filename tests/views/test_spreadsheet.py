import io

import numpy as np
import pandas as pd

from diabcore.views import spreadsheet


def test_a_csv_written_in_blocks_reads_back_whole(monkeypatch):
    monkeypatch.setattr(spreadsheet, "_ROWS_AT_ONCE", 7)
    rng, texts = np.random.default_rng(0), ["plain", "a;b", 'say "no"', "two\nlines", "é", None]
    frame = pd.DataFrame(
        {
            "text": pd.concat([pd.Series(rng.choice(texts, 20), dtype="str") for _ in range(2)], ignore_index=True),
            "level": pd.Categorical(rng.choice(texts, 40)),
            "number": rng.choice([np.nan, -1.5, 1e-7, 123456789012.0], 40),
            "no level": pd.Categorical([None] * 40),
            "blank": np.nan,
        }
    )
    back = pd.read_csv(io.BytesIO(b"".join(spreadsheet.csv_blocks(frame, ";", ","))), sep=";", decimal=",")
    pd.testing.assert_frame_equal(back, frame.astype({"level": "str", "no level": float}))
