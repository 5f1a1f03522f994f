import io

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from diabcore.data.cohort.roles import says_yes
from diabcore.data.reading import limits
from diabcore.data.reading.table import read_cells, read_table
from diabcore.errors import InputError

HEADER = "id,age,hba1c,town,visit\n"
ROWS = "1,61,7.1,Málaga,2018-03-14\n2,55,8.25,Köln,2018-09-03\n3,70,,Köln,2019-01-02\n4,48,6.4,Paris,\n"
CLEAN = HEADER + ROWS
EXPECTED = pd.DataFrame(
    {
        "id": [1.0, 2, 3, 4],
        "age": [61.0, 55, 70, 48],
        "hba1c": [7.1, 8.25, None, 6.4],
        "town": pd.Categorical(["Málaga", "Köln", "Köln", "Paris"]),
        "visit": pd.to_datetime(["2018-03-14", "2018-09-03", "2019-01-02", None]),
    }
)
SPELLINGS = {
    "clean": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "spaces after separators": CLEAN.replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + ROWS.replace("\n", ",\n"),
    "last blanks left off": CLEAN.replace(",\n", "\n"),
    "title": "Outpatient clinic, 2018\n\n" + CLEAN,
    "padded title": "Outpatient clinic,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nBy,Registry\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "Patient,Patient,Laboratory,Visit,Visit\n" + CLEAN,
    "units": HEADER + ",years,%,,\n" + ROWS,
    "dashes for units": HEADER + ",-,-,,\n" + ROWS,
    "ruled off": CLEAN + "-----\n",
    "descriptions": HEADER + "Number,Age at visit,Glycated,Town of birth,Seen on\n" + ROWS,
    "empty rows": CLEAN.replace("\n2", "\n\n  \n,,,,\n2") + ",,,,\n\n",
    "header repeated": CLEAN.replace("\n3", "\n" + HEADER + "3"),
    "totals": CLEAN + "Total,234,21.75,,\n",
    "summaries": CLEAN + "Mean,58.5,7.25,,\nMax,70,8.25,,\n",
    "footnote": CLEAN + "\nSource: the clinic's records\n",
    "separate accents": CLEAN.replace("ö", "o\u0308", 1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_gives_the_clean_table(read, spelling):
    table = read(SPELLINGS[spelling])
    assert_frame_equal(table.frame, EXPECTED)
    assert not table.questions


def test_a_path_and_an_open_file_read_alike(tmp_path):
    path = tmp_path / "clinic.CSV"
    path.write_bytes(CLEAN.encode())
    for source in (path, str(path), io.BytesIO(CLEAN.encode())):
        assert_frame_equal(read_table(source).frame, EXPECTED)


def test_a_path_that_is_not_there_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot open .*gone\.csv"):
        read_table(tmp_path / "gone.csv")


def test_a_row_of_units_gives_the_units(read):
    assert read(SPELLINGS["units"]).units == {"age": "years", "hba1c": "%"}


def test_rows_that_were_left_out_are_noted_and_can_be_kept(read):
    (note,) = read(SPELLINGS["totals"]).notes
    assert "row 6" in note.text
    (changes,) = note.alternatives.values()
    assert len(read(SPELLINGS["totals"], **changes).frame) == 5


def test_a_last_patient_with_few_values_is_not_a_footnote(read):
    assert len(read("name,age,sex,bmi,sbp\nAnn Lee,61,f,30,120\nBo Li,50,m,28,130\nCy Day,,,,\n").frame) == 3
    assert len(read("name,age\nAnn,61\nBo,50\nMax,44\n").frame) == 3


def test_a_file_without_names_keeps_its_first_row(read):
    frame = read(ROWS).frame
    assert len(frame) == 4 and list(frame)[:2] == ["Column 1", "Column 2"]


def test_the_header_row_and_the_separator_can_be_chosen(read):
    assert list(read("a b\nc d\n1 2\n", separator=" ", header_row=2).frame) == ["c", "d"]


def test_blank_and_repeated_names_become_unique(read):
    table = read(",a,a,a (2)\n1,2,3,4\n5,6,7,8\n")
    assert list(table.frame) == ["Column 1", "a", "a (3)", "a (2)"]
    assert [note.column for note in table.notes] == ["a (3)"]


def test_a_named_encoding_is_used(read):
    text = "имя,возраст\nИван,61\nМария,55\n"
    assert read(text.encode("cp1251"), encoding="windows-1251").frame["имя"].tolist() == ["Иван", "Мария"]


@pytest.mark.parametrize(
    ("encoding", "names", "levels"),
    [
        ("cp1251", ["Возраст", "Курение"], ["да", "нет"]),
        ("cp932", ["年齢", "喫煙"], ["あり", "なし"]),
        ("gb18030", ["年龄", "吸烟"], ["是", "否"]),
        ("cp1252", ["Größe", "Rétinopathie"], ["Sí", "Não"]),
        ("utf-8-sig", ["Âge", "網膜症"], ["да", "нет"]),
    ],
)
def test_the_usual_encodings_are_recognised(read, encoding, names, levels):
    rows = [names, *([str(40 + k), levels[k % 2]] for k in range(40))]
    table = read("\n".join(map(",".join, rows)).encode(encoding))
    assert list(table.frame) == names
    assert table.frame[names[1]].tolist() == levels * 20
    assert says_yes(levels) == (levels[0],)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_is_read(read, encoding):
    text = "age,town\n" + "61,Paris\n" * 40_000 + "55,Köln\n"
    assert read(text.encode(encoding)).frame["town"].iloc[-1] == "Köln"


def test_a_ticked_box_is_yes(column):
    assert says_yes(list(column("Checked", "Unchecked").frame["x"].cat.categories)) == ("Checked",)


@pytest.mark.parametrize(
    "text",
    [
        '"age","sbp","note"\n"1",61,140,"a"\n"4",55,128,NA\n',
        '"age","sbp","note"\n"1",61,140,\n"4",55,128,\n',
        '"age" "sbp" "note"\n"Ann" 61 140 "a b"\n"Bo" 55 128 NA\n',
        "age\tsbp\tnote\n1\t61\t140\ta\n2\t55\t128\tb\n",
    ],
)
def test_row_names_as_r_writes_them_shift_no_column(read, text):
    assert read(text).frame[["age", "sbp"]].to_numpy().tolist() == [[61, 140], [55, 128]]


def test_quoted_identifiers_in_rows_that_end_in_a_separator_are_not_row_names(read):
    assert read('"id","age"\n"1","61",\n"2","55",\n').frame["age"].tolist() == [61, 55]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,Before,,After,\n,sbp,bmi,sbp,bmi", ["id", "Before sbp", "Before bmi", "After sbp", "After bmi"]),
        (",Before,,After,\nid,sbp,bmi,sbp,bmi", ["id", "Before sbp", "Before bmi", "After sbp", "After bmi"]),
        ("id,age,sbp,Eye,\n,,,left,right", ["id", "age", "sbp", "Eye left", "Eye right"]),
    ],
)
def test_a_header_of_two_rows_is_joined(read, header, names):
    frame = read(f"{header}\n1,61,140,2,3\n2,55,128,0,1\n").frame
    assert list(frame) == names and len(frame) == 2


def test_quoted_cells_may_hold_separators_and_line_breaks(read):
    frame = read('id,note,age\n1,"a, b",61\n2,"c\nd",55\n3, "e, f",70\n').frame
    assert frame["note"].tolist() == ["a, b", "c d", "e, f"]


def test_the_cells_are_the_same_rows_as_the_file_spells_them(read):
    table = read("Title\nid;crp;sex\n007;0,5;M \n\n008;<5;m\n")
    cells = read_cells(table.source, table.options).frame
    assert cells.to_numpy().tolist() == [["007", "0,5", "M "], ["008", "<5", "m"]]
    assert len(cells) == len(table.frame)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n \n,,\n", {}, "nothing in"),
        (HEADER, {}, "no rows"),
        (CLEAN.replace("8.25", "8,25"), {}, "Row 3 has more values"),
        ("crp\n0,435\n1,5\n2,25\n", {}, "Row 2 has more values"),
        ('id,note\n1,"open\n2,b\n3,c\n', {}, "Row 2 opens a quotation mark"),
        (CLEAN, {"header_row": 99}, "Row 99 is empty"),
        (CLEAN, {"encoding": "klingon"}, "not the name of an encoding"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not text in utf-8"),
        ("<html><table><tr><td>1</td></tr></table></html>", {}, "not a table of text"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MEGABYTES", 0, "0 MB"), ("ROWS", 3, "3 rows"), ("COLUMNS", 4, "4 columns"), ("CELLS", 15, "15 cells")],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"limit of {message}"):
        read(CLEAN)
