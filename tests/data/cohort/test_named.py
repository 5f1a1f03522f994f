import numpy as np
import pandas as pd
import pytest

from diabcore.data.cohort.named import NamedOutcome
from diabcore.data.cohort.settings import Population, Unanswered
from diabcore.data.meaning.described import apply_meaning
from diabcore.data.reading.table import read_table
from tests.cohorts import as_source


def unit_of(heading, longest):
    frame = pd.DataFrame({heading: np.linspace(0.3, longest, 60).round(1), "event": [0, 1] * 30})
    described = apply_meaning(read_table(as_source(frame)), {})
    return NamedOutcome("event", time=heading).within(described, Population()).time_unit


@pytest.mark.parametrize(
    ("heading", "longest", "unit"),
    [("time", 12, "years"), ("fu_mo", 18, "months"), ("time_wks", 16, "weeks"), ("fu_yrs", 30, "years")],
)
def test_a_times_unit_comes_from_its_heading_before_its_length(heading, longest, unit):
    assert unit_of(heading, longest) == unit


def test_three_years_in_months_are_not_taken_for_thirty_six_years():
    with pytest.raises(Unanswered, match="its unit is not evident"):
        unit_of("time", 36)
