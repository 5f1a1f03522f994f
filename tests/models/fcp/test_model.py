import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from diabcore.clinic.published import built_in
from diabcore.errors import InputError
from diabcore.models.fcp import editing
from diabcore.models.fcp.model import FcpModel
from diabcore.models.fcp.spec import Group, Indicator

PATIENTS = {
    "A": {"glucose": 105, "insulin": 90, "bmi": 26.8, "activity": 180},
    "B": {"glucose": (139, 156, 156, 190), "insulin": 325.5, "bmi": 38.5, "activity": (0, 30, 60, 120)},
    "C": {"glucose": 139, "insulin": None, "bmi": 34.6, "activity": 75},
}
# The balancing factors (metabolic, lifestyle, overall), the patient, the composite trapezoid and the index.
WORKED = [
    ((1, 1, 1), "A", [0.132] * 4, 0.132),
    ((1, 1, 1), "B", [0.494, 0.642, 0.674, 0.79], 0.633559377),
    ((1, 1, 1), "C", [0.428, 0.428, 0.461146853, 0.549258741], 0.466390746),
    ((2, 2, 2), "A", [0.162480768] * 4, 0.162480768),
    ((2, 2, 2), "B", [0.512445119, 0.656810475, 0.69007246, 0.827647268], 0.650752938),
    ((2, 2, 2), "C", [0.479165942, 0.479165942, 0.485493528, 0.557931111], 0.499705854),
    ((3, 3, 3), "A", [0.174131754] * 4, 0.174131754),
    ((3, 3, 3), "B", [0.524754231, 0.67099133, 0.704367254, 0.858394336], 0.66460564),
    ((3, 3, 3), "C", [0.501435873, 0.501435873, 0.502921616, 0.565779144], 0.516877383),
    ((3, 1, 2), "A", [0.157101764] * 4, 0.157101764),
    ((3, 1, 2), "B", [0.505127063, 0.663430834, 0.69084041, 0.828112598], 0.650458784),
    ((3, 1, 2), "C", [0.497723497, 0.497723497, 0.499131646, 0.557700893], 0.512283766),
]
patients = st.fixed_dictionaries(dict.fromkeys(PATIENTS["A"], st.none() | st.floats(0, 600)))
factors = st.tuples(*[st.floats(1, 10)] * 3)


def number(column="x", best=0, worst=1, weight=1, **more):
    return {"column": column, "best": best, "worst": worst, "weight": weight, **more}


def worked_model(metabolic=1, lifestyle=1, overall=1):
    first = [number("glucose", 88, 173, 0.7), number("insulin", 111, 540, 0.3)]
    second = [number("bmi", 19, 58, 0.6), number("activity", 150, 0, 0.4)]
    groups = [
        {"name": "metabolic", "p": metabolic, "weight": 0.6, "children": first},
        {"name": "lifestyle", "p": lifestyle, "weight": 0.4, "children": second},
    ]
    spec = {"p": overall, "children": groups}
    return FcpModel.parse({"spec": spec, "if_missing": {"insulin": (40, 75, 190, 400)}})


def flat(*children, **fields):
    return FcpModel.parse({"spec": {"children": children}, **fields})


@pytest.mark.parametrize(("p", "patient", "trapezoid", "index"), WORKED)
def test_scores_equal_the_worked_example(p, patient, trapezoid, index):
    result = worked_model(*p).assess(PATIENTS[patient])
    assert_allclose([*result.trapezoid, result.index], [*trapezoid, index], atol=1e-9)


def test_group_trapezoids_equal_the_worked_example():
    groups = worked_model(3, 1, 2).assess(PATIENTS["B"]).groups
    assert_allclose(groups["metabolic"], [0.573575554, 0.734280228, 0.734280228, 0.903484435], atol=1e-9)
    assert_allclose(groups["lifestyle"], [0.38, 0.54, 0.62, 0.7])


def test_the_papers_model_gives_the_example_patient_0_3274():
    model = built_in("ghosh").targets[0].at.fcp
    result = model.assess(dict(zip(model.columns, (2, 32, 0.5, 140, 45, 200, 30), strict=True)))
    assert (round(result.index, 4), result.percentile, result.assumed) == (0.3274, None, ())


def test_a_range_and_a_measurement_error_make_the_trapezoid():
    model = flat(number(best=100, worst=0, error=5))
    assert_allclose(model.assess({"x": (20, 40)}).trapezoid, [0.55, 0.6, 0.8, 0.85])
    assert_allclose(model.assess({"x": 2}).trapezoid, [0.93, 0.98, 0.98, 1])


@pytest.mark.parametrize("ends", [(0, 10), (10, 0)])
def test_without_a_cohort_a_blank_runs_from_best_to_worst(ends):
    result = flat(number("x", *ends)).assess({})
    assert (result.trapezoid, result.index, result.assumed) == ((0, 0, 1, 1), 0.5, ("x",))


def test_a_level_takes_its_value_and_an_unknown_one_is_a_blank():
    model = flat({"column": "smoking", "levels": {"Never": 0, "Former": 0.3, "Current": 1}})
    assert_allclose(model.index(pd.DataFrame({"smoking": ["Former", "Pipe", None]})), [0.3, 0.5, 0.5])
    assert model.assess({"smoking": "Pipe"}).assumed == ("smoking",)


def test_shares_follow_the_terms_of_the_power_mean():
    result = worked_model().assess(PATIENTS["A"])
    assert result.shares == pytest.approx({"glucose": 0.084 / 0.132, "insulin": 0, "bmi": 0.048 / 0.132, "activity": 0})


def test_an_indicator_without_weight_is_not_asked_for():
    model = flat(number("x", weight=3), number("y", weight=0))
    assert model.columns == ("x",)
    assert_allclose(model.index(pd.DataFrame({"x": [0.25]})), [0.25])


def test_ties_count_as_half_in_the_percentile():
    assert flat(number(), index_quantiles=(0, 0.3, 0.3, 1)).assess({"x": 0.1 + 0.2}).percentile == 50


@given(patients, factors)
def test_one_patient_scores_as_in_a_table_and_after_saving(values, p):
    model = worked_model(*p)
    result = FcpModel.model_validate_json(model.model_dump_json()).assess(values)
    assert result.index == pytest.approx(model.index(pd.DataFrame([values, PATIENTS["A"]]))[0])
    assert np.diff([0, *result.trapezoid, 1]).min() >= -1e-12
    assert sum(result.shares.values()) == pytest.approx(float(max(result.trapezoid) > 0))


@given(patients, factors, st.floats(0, 300), st.floats(0, 100))
def test_a_worse_value_never_lowers_the_index(values, p, glucose, rise):
    before, after = (worked_model(*p).assess(values | {"glucose": x}).index for x in (glucose, glucose + rise))
    assert after >= before - 1e-12


@pytest.mark.parametrize(
    ("spec", "fault"),
    [
        ({"children": []}, "“Overall” has no members"),
        ({"children": [number(best=1)]}, "best and worst values of “x” must differ"),
        ({"children": [{"column": "x", "best": 1}]}, "“x” needs a best and a worst"),
        ({"children": [number(weight=-1), number("y")]}, "weight of “x” cannot be negative"),
        ({"children": [number(weight=0)]}, "needs a weight above 0"),
        ({"children": [number(error=-1)]}, "error of “x” cannot be negative"),
        ({"children": [number()], "p": 0.5}, "balancing factor of “Overall”"),
        ({"children": [number(), {"name": "g", "children": [number()]}]}, "“x” is in the model more than once"),
        ({"children": [{"column": "x", "levels": {"a": 2}}]}, "value from 0"),
        ({"children": [number(levels={"a": 1})]}, "not both"),
        ({"children": [number(best=float("nan"))]}, "best"),
    ],
)
def test_an_invalid_model_names_its_fault(spec, fault):
    with pytest.raises(InputError, match=fault):
        Group.parse(spec)


@pytest.mark.parametrize("value", [(3, 1), (1, None), (1, 2, 3), "high", float("inf")])
def test_a_bad_value_is_refused_by_name(value):
    with pytest.raises(InputError, match="glucose"):
        worked_model().assess({"glucose": value})


def test_grouping_and_ungrouping_leave_the_index_alone():
    spec = worked_model().spec
    loose = editing.ungrouped(editing.ungrouped(spec, spec.children[0]), spec.children[1])
    regrouped = editing.grouped(loose, "mixed", loose.children[1:3])
    assert [child.name for child in regrouped.children] == ["glucose", "mixed", "activity"]
    assert_allclose([FcpModel(spec=each).assess(PATIENTS["B"]).index for each in (loose, regrouped)], 0.633559377)


def test_a_group_goes_with_its_last_member():
    spec = worked_model().spec
    for name in ("glucose", "insulin"):
        indicator = next(each for each in spec.indicators() if each.name == name)
        spec = editing.moved(spec, indicator, spec.children[-1])
    assert [group.name for group in spec.groups()] == ["Overall", "lifestyle"]
    assert [each.name for each in spec.indicators()] == ["bmi", "activity", "glucose", "insulin"]


def test_edits_that_would_break_the_hierarchy_are_refused():
    spec = worked_model().spec
    with pytest.raises(InputError, match="cannot be part of itself"):
        editing.moved(spec, spec.children[0], spec.children[0])
    with pytest.raises(InputError, match="has no members"):
        editing.removed(spec, spec.indicators())
    with pytest.raises(InputError, match="more than once"):
        editing.added(spec, spec, Indicator(column="bmi", best=0, worst=1))
