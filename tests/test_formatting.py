import math

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from diabcore.estimate import Estimate, proportion
from diabcore.formatting import interval, number, percent, round_ticks, rounded_outwards


@pytest.mark.parametrize(("hits", "n"), [(0, 12), (3, 10), (81, 263), (40, 40)])
def test_a_proportion_has_wilsons_interval_whatever_the_scale_of_equal_weights(hits, n):
    hit = np.arange(n) < hits
    for weight in (None, np.full(n, 7.5)):
        ours = proportion(hit, weight)
        assert (ours.low, ours.high) == pytest.approx(proportion_confint(hits, n, method="wilson"))


def test_a_possibility_is_never_shown_as_certain():
    assert [percent(share) for share in (0, 0.0002, 0.1234, 0.9998, 1)] == [
        "0.0%",
        "<0.1%",
        "12.3%",
        ">99.9%",
        "100.0%",
    ]


def test_numbers_keep_their_whole_part_and_have_no_exponent():
    assert [number(x) for x in (2018, 123456.7, 7.126, 0.00000312, -0.0)] == [
        "2018",
        "123,457",
        "7.13",
        "0.00000312",
        "0",
    ]


def test_an_undefined_estimate_says_so():
    assert interval(Estimate(math.nan)) == "undefined"


def test_ticks_are_round_and_within_the_range():
    assert round_ticks(4.1, 16.2, 8) == [6, 8, 10, 12, 14, 16]


@pytest.mark.parametrize(
    ("ends", "rounded"),
    [((36, 89), (35, 90)), ((23, 2923), (20, 3000)), ((5.43, 13.52), (5, 14)), ((-3.27, 0.041), (-3.4, 0.05))],
)
def test_a_range_is_rounded_outwards_without_crossing_zero(ends, rounded):
    assert rounded_outwards(*ends) == rounded
