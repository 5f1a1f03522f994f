import numpy as np
import pandas as pd
import pytest

from diabcore.data.reading.source import Source
from diabcore.study import trees
from diabcore.study.analysis import Analysis, open_sample
from diabcore.study.study import Study


def shown(at):
    assert not at.exception
    return " ".join(element.proto.body for element in at.get("html"))


def tree_of(at):
    tab = at.session_state.tab
    return trees.fitted_tree(tab.analysis, tab.target).get().tree_


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def in_editor(at):
    return at.segmented_control(key="tree node view").set_value("Cutoffs and edits").run()


def press(at, label):
    return labelled(at.button, label).click().run()


def test_the_page_leads_with_the_riskiest_subgroup_and_lists_them_all(app):
    at = app("tree", open_sample("heart"))
    assert "is most common where Age &gt; 54.5 years" in shown(at)
    assert "Relative risk" in shown(at) and "Best split" in shown(at)


def test_the_stopping_rules_change_the_study_and_the_tree(app):
    at = app("tree", open_sample("heart"))
    at.slider(key="tree max_depth").set_value(1).run()
    assert len(tree_of(at).nodes) == 3
    at.session_state["tree node"] = 14  # no longer there, so the leaf that took it in is shown
    at.run()
    assert at.subheader[0].value.startswith("Node 3")
    assert any("depth limit of 1" in text.value for text in at.markdown)


def test_the_papers_preset_and_pruning_are_each_one_choice(app):
    at = app("tree", open_sample("heart"))
    default = len(tree_of(at).nodes)
    at.selectbox(key="tree sizing").set_value("paper").run()
    settings = at.session_state.tab.study.tree
    assert (settings.alpha, settings.adjust) == (0.02, False) and len(tree_of(at).nodes) > default
    at.selectbox(key="tree sizing").set_value("pruned").run()
    assert not at.exception and "Pruning" in [heading.value for heading in at.subheader]


def test_edits_are_made_marked_as_apparent_and_undone_in_turn(app):
    at = in_editor(app("tree", open_sample("heart")))
    labelled(at.selectbox, "Predictor").set_value("sbp").run()
    labelled(at.number_input, "Cutoff").set_value(140)
    press(at, "Split here")
    assert tree_of(at).forks[1].split.cutoff == 140
    assert any("apparent only" in text.value for text in at.markdown)
    assert len(tree_of(press(at, "Collapse")).nodes) == 1
    assert tree_of(press(at, "Undo")).forks[1].split.column == "sbp"
    assert press(at, "Undo").session_state.tab.study.tree_edits == {}


def test_levels_can_be_regrouped(app):
    at = in_editor(app("tree", open_sample("heart")))
    labelled(at.selectbox, "Predictor").set_value("smoking").run()
    labelled(at.multiselect, "Levels that go left").set_value(["Former"])
    assert tree_of(press(at, "Split here")).forks[1].split.left == ("Former",)


def test_an_impossible_cutoff_is_refused_and_stays_in_its_box(app):
    at = in_editor(app("tree", open_sample("heart")))
    labelled(at.number_input, "Cutoff").set_value(200)
    press(at, "Split here")
    assert "at least 7 patients" in at.error[0].value
    assert labelled(at.number_input, "Cutoff").value == 200 and not tree_of(at).edited


@pytest.mark.parametrize(
    ("key", "view", "heading"),
    [
        ("tree node view", "Surrogates", "Agreement"),
        ("tree node view", "Stability", "Best cutoff"),
        ("whole tree view", "Cutoffs", "Higher rate if"),
        ("whole tree view", "Predictor importance", "As a surrogate"),
    ],
)
def test_each_view_shows_its_table(app, key, view, heading):
    at = app("tree", open_sample("heart"))
    at.session_state["tree node"] = 7
    at.session_state[key] = view
    assert heading in shown(at.run())


def test_a_timed_outcome_counts_the_censored(app):
    assert "Censored" in shown(app("tree", open_sample("simulated")))


def test_with_nothing_significant_the_page_says_so_and_names_the_nearest(app):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(150, 3)).round(1), columns=["a", "b", "c"])
    csv = frame.assign(sick=random.choice(["yes", "no"], 150)).to_csv(index=False)
    study = Study.parse({"outcomes": [{"kind": "column", "name": "Sick", "column": "sick", "event": ["yes"]}]})
    at = app("tree", Analysis(Source("noise.csv", csv.encode()), study))
    assert "finds no subgroups" in shown(at) and "no split is significant" in shown(at)
    assert any(text.value.startswith("Nearest to a split") for text in at.markdown)
