"""The expected sizes are those of pmsampsize 0.1.0, the paper's authors' package."""

import math

import numpy as np
import pandas as pd
import pytest

from diabcore.evaluation.sample_size import binary_sample_size, sample_size_for, timed_sample_size
from diabcore.views.sample_size import sample_size_text
from tests.data.cohorts import ILL, clinic, cohort_of


@pytest.mark.parametrize(
    ("parameters", "share", "r_squared", "expected"),
    [(24, 0.174, 0.288, (623, 662, 221)), (30, 0.05, 0.05, (5249, 1770, 73)), (3, 0.5, 0.5, (37, 56, 385))],
)
def test_a_binary_outcome_needs_what_pmsampsize_says(parameters, share, r_squared, expected):
    size = binary_sample_size(parameters, share, r_squared / binary_sample_size(1, share).greatest_r_squared)
    assert (size.for_shrinkage, size.for_optimism, size.for_precision) == expected
    assert size.needed == max(expected)


@pytest.mark.parametrize(
    ("design", "r_squared", "expected"),
    [((30, 0.065, 2.07, 2), 0.051, (5143, 1039)), ((20, 0.1, 4, 5), 0.4, (341, 388))],
)
def test_a_timed_outcome_needs_what_pmsampsize_says(design, r_squared, expected):
    size = timed_sample_size(*design, r_squared / timed_sample_size(*design).greatest_r_squared)
    assert (size.for_shrinkage, size.for_optimism) == pytest.approx(expected, abs=1)
    _, rate, follow_up, horizon = design
    lowest = rate - 1.96 * math.sqrt(rate / (follow_up * size.for_precision))
    assert math.exp(-lowest * horizon) - math.exp(-rate * horizon) == pytest.approx(0.05, abs=0.0002)


def test_levels_count_as_parameters_and_the_sentence_says_how_many_the_cohort_supports():
    assert sample_size_text(cohort_of(clinic(), ILL)).endswith("This cohort has 400, which is enough.")
    wide = cohort_of(clinic().assign(site=list("abcdefgh") * 50), ILL)
    assert sample_size_for(wide).parameters == 9
    assert sample_size_text(wide).endswith("enough for 4 parameters.")
    assert "too few even" in sample_size_text(cohort_of(clinic(100), ILL))


def test_a_shorter_horizon_has_fewer_events_and_needs_more_patients():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 8)).round(2)).add_prefix("x")
    frame = frame.assign(t=rng.exponential(10, 600).round(2), ended=rng.integers(0, 2, 600))
    outcome = {"kind": "time", "name": "E", "time": "t", "status": "ended", "event": ["1"]}
    short, long = (sample_size_for(cohort_of(frame, {**outcome, "horizons": [years]})) for years in (1, 7))
    assert short.needed > 1.5 * long.needed
