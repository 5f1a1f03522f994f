from numpy import nan
from numpy.testing import assert_array_equal

from diabcore.data.meaning.described import apply_meaning

TEXT = "age,BP,score\n61,138/80,12/20\n55,142 / 91,15/20\n70,n/a,11/20\n48,,18/20\n66,120/75 mmHg,19/20\n"


def test_a_pressure_typed_as_a_pair_becomes_two_known_measurements(read):
    described = apply_meaning(read(TEXT), {})
    assert [each.concept for each in described.variables.values()] == ["age", "sbp", "dbp", None]
    assert_array_equal(described.frame["BP systolic"], [138, 142, nan, nan, 120])
    assert_array_equal(described.frame["BP diastolic"], [80, 91, nan, nan, 75])


def test_the_split_can_be_overruled(read):
    (keep,) = read(TEXT).notes[0].alternatives.values()
    assert read(TEXT, **keep).frame["BP"][0] == "138/80"
