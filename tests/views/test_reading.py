from diabcore.data.reading.source import Source
from diabcore.views.reading import describe

FILE = "age;sex;crp;ldl;visit\n61;Male;0,5;3,1;01/02/2018\n55;male;1,5;2,5;03/04/2018\n?;Female;4;2;\n"


def test_the_description_has_types_levels_blanks_changes_and_questions():
    lines = [" ".join(line.split()) for line in describe(Source("a.csv", FILE.encode())).splitlines()]
    assert lines[0] == "Text separated by semicolons: 3 rows and 5 columns."
    assert "age Age, years Number 1 55 to 61, median 58, mean 58" in lines
    assert "sex Sex Category 0 Female (1), Male (2)" in lines
    assert "- crp, ldl: Decimal commas were read as points." in lines
    assert lines[-1].startswith("- visit: Which comes first")


def test_control_characters_do_not_reach_the_terminal():
    assert "\x1b" not in describe(Source("a.csv", b"id,colour\n1,\x1b[32mgreen\n2,red\n"))
