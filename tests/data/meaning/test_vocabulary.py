from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from diabcore.data.meaning.vocabulary import concepts, squeezed
from diabcore.errors import InputError


@pytest.mark.parametrize(
    ("key", "value", "unit", "expected", "other"),
    [
        ("hba1c", 6.5, "%", 48, "mmol/mol"),
        ("hba1c", 7, "%", 53, "mmol/mol"),
        ("glucose", 126, "mg/dL", 7, "mmol/L"),
        ("ldl", 100, "mg/dL", 2.6, "mmol/L"),
        ("triglycerides", 150, "mg/dL", 1.7, "mmol/L"),
        ("uacr", 30, "mg/g", 3.4, "mg/mmol"),
        ("creatinine", 1.2, "mg/dL", 106, "µmol/L"),
        ("weight", 100, "kg", 220, "lb"),
    ],
)
def test_conversions_give_the_pairs_that_guidelines_print(key, value, unit, expected, other):
    concept = concepts()[key]
    converted = concept.convert(np.array([value]), unit, other)
    assert converted == pytest.approx([expected], rel=0.011)
    assert concept.convert(converted, other, unit) == pytest.approx([value])


def test_an_unknown_unit_has_no_conversion():
    with pytest.raises(InputError, match="must be in % or mmol/mol"):
        concepts()["hba1c"].convert(7, "", "%")


@pytest.mark.parametrize(
    ("key", "level", "expected"),
    [
        ("smoking", "No", "never"),
        ("smoking", "Ex-smoker", "former"),
        ("smoking", "Yes", "current"),
        ("smoking", "1", None),
        ("albuminuria", "Macroalbuminuria", "macro"),
        ("albuminuria", "A2", "micro"),
        ("insulin_use", "Oui", "yes"),
        ("vascular_history", "Unknown", None),
    ],
)
def test_a_level_is_graded_only_by_plain_wording(key, level, expected):
    assert concepts()[key].grade_of(level) == expected


def test_a_category_has_a_risky_end_only_where_that_is_known():
    assert concepts()["smoking"].ends_of(["Current", "Former", "Never", "Unknown"]) == ("Never", "Current")
    assert concepts()["smoking"].ends_of(["1", "2", "3"]) is None
    assert concepts()["insulin_use"].ends_of(["No", "Yes"]) is None


def test_every_name_can_be_matched_and_belongs_to_one_concept():
    names = Counter(name for concept in concepts().values() for name in concept.names)
    assert [name for name, uses in names.items() if uses > 1 or squeezed(name) != name] == []


def test_no_median_fits_two_units():
    for concept in concepts().values():
        spans = sorted(scale.medians for scale in concept.scales.values() if scale.medians)
        assert all(lower[1] < upper[0] for lower, upper in combinations(spans, 2)), concept.key
