import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.measure import Measure
from diabcore.clinic.published import built_in
from diabcore.models.nomogram import Nomogram
from diabcore.views.patient.answer import answer_html
from diabcore.views.patient.axes import NARROW, WIDE
from diabcore.views.patient.lookup import tabulate
from diabcore.views.patient.markers import linked_columns
from diabcore.views.patient.nomogram import draw_nomogram
from diabcore.views.patient.text import points_table
from tests.cohorts import with_changes
from tests.curved import PATIENT, curved_model

FILE = curved_model()
MEASURES = {name: Measure(variable) for name, variable in FILE.variables.items()}


def said(file, values, place=0, tried=None):
    consultation = Consultation(form_of(file))
    consultation.load(values)
    if tried:
        consultation.try_others(True)
        consultation.load(tried)
    html = answer_html(file, file.targets[place], consultation, *consultation.read())
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def ticks_of(svg):
    """By an axis's title: each tick's x, y and number."""
    found = {}
    for row in ElementTree.fromstring(svg).findall("{*}g/{*}g"):
        title = " ".join(line.text for line in row.find("{*}g"))
        marks = re.findall(r"M([\d.]+) (\d+)v5", "".join(path.get("d") for path in row.findall("{*}path")))
        labels = [label.text for label in row.findall("{*}text")]
        found[title] = [(float(x), int(y), label) for (x, y), label in zip(marks, labels, strict=False)]
    return found


@pytest.mark.parametrize("layout", [WIDE, NARROW])
def test_each_tick_stands_at_its_points_and_a_u_has_two_arms_that_read_in_order(layout):
    model, nomogram = FILE.targets[0], Nomogram(FILE.models[0].equation)
    ticks = ticks_of(draw_nomogram(model, MEASURES, layout).svg)
    for column in ("hba1c", "bmi", "uacr"):
        term, own = model.equation.term(column), ticks[MEASURES[column].title]
        for x, _, label in own:
            assert x == pytest.approx(layout.x_at(nomogram.points_at(term, float(label))), abs=0.3)
        arms = [[float(label) for _, y, label in sorted(own) if y == line] for line in sorted({y for _, y, _ in own})]
        assert [np.unique(np.sign(np.diff(arm))).tolist() for arm in arms] == (
            [[-1], [1]] if column == "bmi" else [[1]]
        )
    assert {"10", "100", "1000"} <= {label for *_, label in ticks["Albuminuria, mg/g"]}


def test_a_ruler_laid_down_from_the_total_reads_each_horizons_risk():
    ticks = ticks_of(draw_nomogram(FILE.targets[0], MEASURES).svg)
    xs, totals = zip(*sorted((x, float(label)) for x, _, label in ticks["Total points"]), strict=True)
    total = sum(Nomogram(FILE.models[0].equation).points_of(PATIENT).values())
    for model in FILE.targets[:3]:
        scale = sorted((x, float(label[:-1])) for x, _, label in ticks[f"Risk within {model.at.horizon:g} years"])
        above = next(place for place, (x, _) in enumerate(scale) if x > np.interp(total, totals, xs))
        assert scale[above - 1][1] < 100 * risk_of(model, PATIENT).estimate.value < scale[above][1]
    axes = points_table(FILE.targets[0], MEASURES).frame["Axis"]
    assert axes[axes.str.startswith("Risk")].nunique() == 3


@given(st.floats(0.01, 3), st.floats(-3, 3), st.floats(1e-5, 1e-2))
def test_a_table_stays_within_its_error(low, bend, error):
    def curve(x):
        return np.log(x) + bend * np.maximum(np.log(x) - 2, 0) ** 3 / 50

    values = np.geomspace(low, 500, 5000)
    assert np.abs(np.interp(values, *tabulate(curve, [low, 10, 500], error)) - curve(values)).max() < 1.1 * error


def test_values_that_determine_each_other_are_linked():
    variables = form_of(FILE).variables
    assert linked_columns(["bmi", "age"], variables) == set()
    assert linked_columns(["bmi", "height", "age"], variables) == {"bmi", "height"}
    assert linked_columns(["+egfr", "age"], variables, worked_out=["+egfr"]) == {"age"}


def test_the_answer_has_every_outcome_and_horizon_and_names_what_was_assumed():
    values = {column: value for column, value in PATIENT.items() if column != "hba1c"}
    words = said(FILE, values)
    for model in FILE.targets:
        assert f"{risk_of(model, values).estimate.value:.1%}" in words
    assert "Assumed for blanks: HbA1c: 9.5%" in words
    assert words.count("*") == 3 + 1  # the kidney's three, and the note
    assert "already have, or have had, stroke" in said(FILE, values, place=3)


def test_a_what_if_names_what_is_tried_and_the_measured_risk():
    measured = risk_of(FILE.targets[0], PATIENT).estimate.value
    words = said(FILE, PATIENT, tried={"hba1c": 7})
    assert f"What if: HbA1c 7%. With the measured values the risk is {measured:.1%}" in words


def test_a_risk_that_falls_with_time_is_pointed_out():
    model = FILE.targets[3]
    horizons = [
        with_changes(model, {"horizon": years}, equation=model.equation.replace(intercept=intercept)).whole
        for years, intercept in ((3, -4), (5, -5))
    ]
    assert "for Stroke, the models disagree" in said(FILE.replace(models=horizons), PATIENT)


def test_recode_gives_six_risks_or_says_why_not():
    file = built_in("recode")
    patient = {column: (each.levels[0] if each.levels else None) for column, each in file.variables.items()}
    patient |= {term.column: np.mean(term.span) for term in file.models[0].equation.terms if not term.levels}
    assert "–" not in said(file, patient)
    too_old = said(file, patient | {"age": 85})
    assert "Age is outside the model&#39;s range of 40 to 79 years" in too_old
    assert "%" not in too_old
    assert "It needs Creatinine" in said(file, patient | {"creatinine_mgdl": None})
