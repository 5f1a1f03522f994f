"""Names and labels change no result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diabcore.data.cohort.outcomes import definition
from diabcore.models.cart.settings import Edit
from diabcore.study import trees
from diabcore.study.clinic import clinic_fit
from diabcore.study.fuzzy import fitted_fcp
from diabcore.study.grid import scenario_grid
from diabcore.views.comparison.grid import auc_sheet, skipped_sheet
from tests.data.cohorts import ILL, clinic, study_of

CODES = {"status": "012", "smoker": "01", "ward": "abc", "sex": "12", "arm": "xyz"}


def coded_study():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({column: rng.choice(list(codes), 400) for column, codes in CODES.items()})
    rate = np.exp((frame.ward == "b") + 0.8 * (frame.smoker == "1"))
    frame = frame.assign(t=(rng.exponential(12, 400) / rate).round(2) + 0.01, marker=rng.normal(size=400).round(2))
    timed = {"kind": "time", "name": "Eye", "time": "t", "status": "status", "event": ["1"], "competing": ["2"]}
    valued = {"ward": {"a": 0, "b": 1, "c": 0.3}, "smoker": {"No": 0, "Yes": 1}}
    return study_of(
        frame,
        {**timed, "horizons": [5]},
        population={"filters": [{"column": "arm", "levels": ["x", "z"]}]},
        clinic={"select": False},
        tree_edits={"Eye@5": [{"action": "split", "node": 1, "column": "ward", "levels": ["a", "c"]}]},
        fcp={"children": [{"column": column, "levels": levels} for column, levels in valued.items()]},
    )


def results(analysis):
    target = analysis.targets[0]
    cohort, tree = analysis.cohort(target).get(), trees.fitted_tree(analysis, target).get()
    assert tree.tree_.edited
    assert not tree.dropped_
    return [
        cohort.truth.status,
        cohort.weight,
        *(cohort.X[name].cat.codes for name in cohort.X.select_dtypes("category")),  # and so each reference level
        tree.risk(cohort.X),
        fitted_fcp(analysis, target).get().model_.index(cohort.X),
        clinic_fit(analysis, target).get().equation.risk(cohort.X, 5),
    ]


def named(analysis, **names):
    return analysis.changed(reading={"columns": {column: {"names": each} for column, each in names.items()}})


@pytest.fixture(scope="module")
def plain():
    analysis = coded_study()
    return analysis, results(analysis)


def namings(codes):
    """Some of the codes get words that might mislead, or all of them swap places."""
    words = st.permutations(["Unknown", "None", "Never", "Current", "Censored", "7", "Present"])
    some = st.tuples(st.lists(st.sampled_from(codes), unique=True), words)
    swapped = st.tuples(st.just(codes), st.permutations(codes))
    return (some | swapped).map(lambda pair: dict(zip(*pair, strict=False)))


@settings(max_examples=10, deadline=None)
@given(st.fixed_dictionaries({column: namings(list(codes)) for column, codes in CODES.items()}))
def test_no_naming_of_codes_changes_a_number(plain, names):
    analysis, expected = plain
    outcomes = [analysis.study.outcomes[0].replace(name="Renamed")]
    renamed = named(analysis, **names).changed(outcomes=outcomes, variables={"ward": {"label": "Alive"}}, name="New")
    for ours, theirs in zip(results(renamed), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_names_that_the_vocabulary_knows_set_no_direction(plain):
    analysis = named(plain[0], smoker={"0": "Current", "1": "Never"})
    for ours, theirs in zip(results(analysis), plain[1], strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_an_outcome_is_described_by_the_names(plain):
    analysis = named(plain[0], status={"1": "Retinopathy", "2": "Macrovascular"})
    said = definition(analysis.study.outcomes[0], analysis.described.get().variables)
    assert "is Retinopathy" in said
    assert "Macrovascular is a competing event" in said


def test_an_edit_made_under_one_name_stands_under_the_next(plain):
    analysis, target = named(plain[0], ward={"b": "East"}), plain[0].targets[0]
    analysis = trees.with_edits(analysis, target, (Edit(action="split", node=1, column="ward", levels=("East",)),))
    assert trees.edits_of(named(analysis, ward={"a": "East", "b": "West"}), target)[0].levels == ("West",)


def test_a_finished_grid_outlives_a_renaming_and_shows_the_new_names():
    few = {**ILL, "name": "Few", "column": "few"}
    quick = {"models": ["bayes"], "with_balanced": False}
    analysis = study_of(clinic().assign(few=["Yes"] * 6 + ["No"] * 394), ILL, few, comparison=quick)
    before = auc_sheet(scenario_grid(analysis).get()).frame
    outcomes = [each.replace(name=f"New {each.name}") for each in analysis.study.outcomes]
    grid = scenario_grid(analysis.changed(name="Audit", outcomes=outcomes, variables={"ward": {"label": "Unit"}}))
    assert grid.ready
    assert auc_sheet(grid.get()).frame.equals(before.assign(Outcome=["New Ill", "New Few"]))
    assert "“New Few” has too few" in skipped_sheet(grid.get()).frame.Why[0]
