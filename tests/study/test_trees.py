import json

import pytest

from diabcore import InputError
from diabcore.models.cart.settings import Edit
from diabcore.study import trees
from diabcore.study.analysis import open_sample
from diabcore.study.models import Entry, estimator
from diabcore.study.study import Study
from diabcore.views.tree import tables as tree_tables
from diabcore.views.tree import text as tree_text

AT_65 = Edit(action="split", node=1, column="age", cutoff=65)


@pytest.fixture
def heart():
    analysis = open_sample("heart")
    return analysis, analysis.targets[0]


def test_an_edit_belongs_to_one_target():
    analysis = open_sample("simulated")
    first, second = analysis.targets[:2]
    edited = trees.with_edit(analysis, first, AT_65.replace(cutoff=55))
    assert trees.fitted_tree(edited, first).get().tree_.edited
    assert not trees.fitted_tree(edited, second).get().tree_.edited


def test_an_edit_survives_the_study_file_and_reaches_the_methods_but_not_validation(heart):
    analysis, target = heart
    saved = trees.with_edit(analysis, target, AT_65).study.model_dump_json()
    again = analysis.changed(**dict(Study.parse(json.loads(saved))))
    assert trees.fitted_tree(again, target).get().tree_.forks[1].split.cutoff == 65
    text = tree_text.methods_text(again, target)
    assert "split node 1 on Age at 65" in text and "apparent only" in text
    cohort = again.cohort(target).get()
    assert not estimator(again, Entry("tree")).fit(cohort.X, cohort.y).tree_.forks[1].by_hand


def test_an_edit_whose_predictor_has_gone_is_dropped_by_name(heart):
    analysis, target = heart
    later = trees.with_edit(analysis, target, AT_65).changed(predictors={"exclude": ["age"]})
    assert "“split node 1 on Age at 65” was dropped" in tree_text.methods_text(later, target)
    assert not trees.fitted_tree(later, target).get().tree_.edited


def test_regrowing_forgets_a_branchs_edits_and_leaves_none_of_its_own(heart):
    analysis, target = heart
    regrown = trees.with_edit(trees.with_edit(analysis, target, AT_65), target, Edit(action="regrow", node=1))
    assert regrown.study == analysis.study


def test_an_impossible_edit_is_refused(heart):
    with pytest.raises(InputError, match="at least 7 patients"):
        trees.with_edit(*heart, AT_65.replace(cutoff=200))


def test_the_tables_match_the_patients(heart):
    analysis, target = heart
    cohort, tree = analysis.cohort(target).get(), trees.fitted_tree(analysis, target).get().tree_
    subgroups = tree_tables.subgroups_sheet(tree, cohort.variables).frame
    leaves = tree.route(cohort.X)
    for row in subgroups.to_dict("records"):
        outcomes = cohort.y[leaves == int(row["Node"])]
        assert row["Patients"] == len(outcomes)
        assert row["Relative risk"] == pytest.approx(outcomes.mean() / cohort.y.mean())
    assert subgroups["Patients"].sum() == len(cohort.y)

    root = tree_tables.cutoffs_sheet(tree, cohort.variables).frame.iloc[0]
    older = cohort.X["age"] > 54.5
    assert root["Higher rate if"] == "Age > 54.5 years"
    assert [root["Rate if so"], root["If not"]] == pytest.approx([cohort.y[older].mean(), cohort.y[~older].mean()])
    assert tree_tables.importance_sheet(tree, cohort.variables).frame["Importance"].sum() == pytest.approx(1)


def test_an_unsplit_tree_has_one_subgroup_and_empty_tables(heart):
    analysis, target = heart
    tree = trees.fitted_tree(analysis.changed(tree={"max_depth": 0}), target).get().tree_
    sheets = (tree_tables.subgroups_sheet, tree_tables.cutoffs_sheet, tree_tables.importance_sheet)
    assert [len(sheet(tree, {}).shown()) for sheet in sheets] == [1, 0, 0]
