import numpy as np
import pytest

from diabcore.data.meaning.variable import Variable
from diabcore.errors import InputError
from diabcore.models.fcp.model import FcpModel
from diabcore.models.fcp.spec import Group, Indicator
from diabcore.study import fuzzy
from diabcore.study.analysis import open_sample
from diabcore.views.fcp import tables as fuzzy_tables
from diabcore.views.fcp.figures import hierarchy_dot, shares_figure, trapezoid_figure
from diabcore.views.tree.drawing import render


def described(**units):
    return {name: Variable(name=name, label=name.title(), kind="number", unit=unit) for name, unit in units.items()}


def with_model(*children):
    analysis = open_sample("heart").changed(fcp={"children": children})
    return analysis, analysis.targets[0]


def test_the_papers_table_is_converted_to_the_columns_units():
    spec = fuzzy.from_paper({"glucose_2h": "ogtt", "age": "years", "bmi": None}, described(ogtt="mmol/L", years=""))
    glucose, age = spec.children
    assert glucose.ends == pytest.approx((88 / 18.016, 173 / 18.016), rel=1e-3)
    assert (age.column, age.ends) == ("years", (21, 81))


@pytest.mark.parametrize(("key", "unit"), [("glucose_2h", ""), ("glucose_2h", "kg"), ("age", "months")])
def test_a_unit_is_never_guessed(key, unit):
    with pytest.raises(InputError, match="must be in"):
        fuzzy.from_paper({key: "x"}, described(x=unit))


@pytest.mark.parametrize(
    ("indicator", "fault"),
    [
        ({"column": "ldl", "best": 1, "worst": 2}, "“ldl”, which this file does not have"),
        ({"column": "stroke", "levels": {"No": 0, "Yes": 1}}, "not a predictor here"),
        ({"column": "smoking", "best": 1, "worst": 2}, "“Smoking” for a number"),
        ({"column": "age", "levels": {"old": 1}}, "“Age” for a category"),
        ({"column": "smoking", "levels": {"Never": 0, "Current": 1}}, "no value to “Former”"),
    ],
)
def test_a_model_that_the_file_cannot_supply_names_the_fault(indicator, fault):
    with pytest.raises(InputError, match=fault):
        fuzzy.fitted_fcp(*with_model(indicator)).get()


def test_the_ranking_runs_from_the_highest_index_to_the_lowest():
    analysis, target = with_model({"column": "age", "best": 0, "worst": 100})
    cohort, ranked = analysis.cohort(target).get(), fuzzy.ranking(analysis, target).get().spread
    assert (ranked.rank[0], ranked.rank[-1]) == (1, len(cohort.y))
    assert (np.diff(ranked.index) <= 0).all()
    rows = analysis.table.get().frame.iloc[ranked.row - 1]
    assert ranked.index * 100 == pytest.approx(rows["age"])
    assert ((ranked.outcome == "Event") == (rows[["heart_attack", "stroke"]] == "Yes").any(axis=1)).all()


def test_only_a_model_set_by_hand_is_reported_as_optimistic():
    analysis, target = with_model({"column": "age", "best": 0, "worst": 100})
    assert "optimistic" in fuzzy_tables.methods_text(analysis, target)
    assert "optimistic" not in fuzzy_tables.methods_text(analysis.changed(fcp=None), target)


def test_directions_against_clinical_knowledge_are_named():
    ends = {"hba1c": (10, 6), "hdl": (30, 70), "sbp": (110, 170)}
    analysis, target = with_model(*({"column": name, "best": a, "worst": b} for name, (a, b) in ends.items()))
    sentence = fuzzy_tables.contrary_sentence(analysis.study.fcp, analysis.cohort(target).get().variables)
    assert "scores lower HbA1c and higher HDL cholesterol as worse" in sentence


@pytest.mark.parametrize("name", ["<b>x</b>", "a &amp; b", "end\\", 'say "\\N"', 'a\\"b'])
def test_the_hierarchy_shows_names_literally(name):
    from xml.etree import ElementTree

    spec = Group(name=name, children=(Indicator(column="c", levels={name: 0, "other": 1}),))
    lines = [node.text for node in ElementTree.fromstring(render(hierarchy_dot(spec, {}), "svg")).iter()]
    assert name in lines
    assert f"best {name}, worst other" in lines


def test_a_patients_figures_show_the_trapezoid_and_every_share():
    spec = Group(children=tuple(Indicator(column=f"c{each}", best=0, worst=1) for each in range(14)))
    result = FcpModel(spec=spec).assess({f"c{each}": 0.2 for each in range(13)})
    shares = shares_figure(result, {})
    assert trapezoid_figure(result).data[0].x == result.trapezoid
    assert sum(shares.data[0].x) == pytest.approx(1)
    assert shares.layout.yaxis.ticktext[::9] == ("c13 (blank)", "5 others")


def test_a_fitted_model_takes_directions_and_groups_from_clinical_knowledge():
    analysis = open_sample("heart")  # in which a higher cholesterol goes with fewer past events
    spec = fuzzy.fitted_fcp(analysis, analysis.targets[0]).get().model_.spec
    indicators = {each.column: each for each in spec.indicators()}
    assert all(indicators[name].best < indicators[name].worst for name in ("hba1c", "bmi", "cholesterol", "sbp"))
    assert indicators["hdl"].best > indicators["hdl"].worst
    assert indicators["cholesterol"] not in spec.weighted()
    assert spec.parent_of(indicators["sbp"]).name == "Pressure"
    assert all(len(group.weighted()) > 1 for group in spec.groups())
    assert (indicators["smoking"].levels["Never"], indicators["smoking"].levels["Current"]) == (0, 1)


def test_a_version_1_study_still_takes_directions_from_the_data():
    analysis = open_sample("heart").changed(fcp_starts_clinically=False)
    spec = fuzzy.fitted_fcp(analysis, analysis.targets[0]).get().model_.spec
    assert len(spec.groups()) == 1
    assert any(each.column == "cholesterol" and each.best > each.worst for each in spec.weighted())
