import numpy as np
import pytest

from diabcore.errors import InputError
from diabcore.models.terms import Term

KNOTS = (5.0, 6.5, 8.0, 11.0)


def harrells_basis(x, t):
    """The formula of `rms::rcs`, with its default scaling."""

    def cube(knot):
        return max(x - knot, 0) ** 3

    gap = t[-1] - t[-2]
    bends = [cube(k) - cube(t[-2]) * (t[-1] - k) / gap + cube(t[-1]) * (t[-2] - k) / gap for k in t[:-2]]
    return [x, *(bend / (t[-1] - t[0]) ** 2 for bend in bends)]


def test_a_curves_basis_is_harrells_and_is_straight_beyond_the_outer_knots():
    term, values = Term(column="hba1c", low=4, high=14, knots=KNOTS), np.arange(2, 16, 0.5)
    basis = term.basis(values)
    assert pytest.approx(np.array([harrells_basis(x, KNOTS) for x in values])) == basis.T
    for tail in (values <= 5, values >= 11):
        assert np.diff(basis[:, tail], 2) == pytest.approx(0, abs=1e-10)


def test_a_u_shape_has_two_arms_that_meet_at_its_lowest_point():
    # Up to the second knot this is −x + 12·(x − 5)³ / 36, whose slope is zero at 6.
    term = Term(column="hba1c", low=4, high=14, knots=KNOTS, coefficients=(-1, 12, 0))
    assert np.ravel(term.arms()) == pytest.approx([4, 6, 6, 14], abs=0.02)
    assert term.extremes() == pytest.approx((-6 + 1 / 3, term.at(14)), abs=1e-3)
    assert term.arms((7, 9)) == [(7, 9)]
    assert (term.direction(4, 6), term.direction(6, 9)) == (-1, 1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("log_shift", [None, 1.0])
def test_the_extremes_bound_the_curve_and_each_arm_goes_one_way(seed, log_shift):
    knots = KNOTS if log_shift is None else np.log(np.add(KNOTS, 1)).tolist()
    coefficients = (np.random.default_rng(seed).normal(size=3) * [1, 10, 20]).tolist()
    term = Term(column="x", low=4, high=14, knots=knots, log_shift=log_shift, coefficients=coefficients)
    curve = term.at(np.linspace(4, 14, 20_001))
    assert term.extremes() == pytest.approx((curve.min(), curve.max()), abs=1e-3 * np.ptp(curve))
    for low, high in term.arms():
        assert len(set(np.diff(term.at(np.linspace(low + 0.05, high - 0.05, 50))) > 0)) == 1


def test_a_category_contributes_its_levels_coefficient():
    term = Term(column="smoking", levels=("Never", "Former", "Current"), coefficients=(0, -0.1, 0.6))
    assert (term.at("Current"), term.extremes()) == (0.6, (-0.1, 0.6))
    assert np.isnan(term.contribution(np.array([np.nan]))).all()


@pytest.mark.parametrize("fault", [{"high": 4}, {"knots": (5, 6)}, {"knots": (5, 7, 6)}, {"coefficients": (1, 2)}])
def test_a_term_that_is_not_whole_is_refused(fault):
    with pytest.raises(InputError, match="hba1c"):
        Term.parse({"column": "hba1c", "low": 4, "high": 14, **fault})


def test_a_level_that_was_too_rare_counts_as_other_where_there_is_one():
    pooled = Term(column="ward", levels=("north", "Other"), coefficients=(0, 0.7), fill="north")
    assert pooled.is_given({"ward": "east"}) and pooled.at("east") == 0.7 and not pooled.is_given({})
    assert not pooled.replace(levels=("north", "south")).is_given({"ward": "east"})
