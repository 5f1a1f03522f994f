import itertools

import numpy as np
import pytest

from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import OutcomeModel, TargetModel
from diabcore.data.meaning.variable import Variable
from diabcore.models.risk import RiskModel
from diabcore.models.terms import Term
from diabcore.views.font import with_font
from diabcore.views.patient.axes import NARROW, WIDE
from diabcore.views.patient.nomogram import draw_nomogram

LONG = "Weekly moderate-to-vigorous physical activity, as recalled by the patient"
BOXES = "[...document.querySelectorAll('svg, text')].map(e => [e.textContent, e.getBoundingClientRect().toJSON()])"


def awkward_terms(rng):
    """With negative and tiny coefficients, odd scales, wavy curves, and many, long or marked-up levels."""
    for i in range(10):
        low, span = rng.normal() * 10.0 ** rng.integers(-6, 7), 10.0 ** rng.integers(-6, 7)
        slope = rng.normal() * 10.0 ** rng.integers(-3, 1) / span
        yield Term(column=f"{LONG[: 8 * i]} {i}", coefficients=[slope], fill=low, low=low, high=low + span)
    for i in range(4):
        shape = {"log_shift": 1, "knots": (0.5, 1.5, 2.5, 3.5, 4.5)} if i % 2 else {"knots": (10, 30, 50, 70, 90)}
        bends = rng.normal(size=4) * (0.5 if i % 2 else 0.02)
        yield Term(column=f"curve {i}", coefficients=bends.tolist(), fill=0, low=0, high=100, **shape)
    for i, levels in enumerate(
        (
            ["No", "Yes"],
            ["<15.75", "<= 6", "a*b_c", "<b>"],
            [LONG, "W" * 60, "糖尿病" * 9],
            *([f"Centre {k}" for k in range(n)] for n in (6, 30)),
        )
    ):
        effects = [0, *rng.normal(size=len(levels) - 1) * 10.0 ** rng.integers(-2, 1)]
        yield Term(column=f"category {i}", levels=levels, coefficients=effects, fill=levels[0])


@pytest.mark.parametrize(("seed", "layout"), list(enumerate([WIDE, NARROW] * 2)))
def test_every_level_appears_once_and_no_label_overlaps_or_is_clipped(browser, seed, layout):
    terms = tuple(awkward_terms(np.random.default_rng(seed)))
    size = 1 + sum(len(term.coefficients) for term in terms)
    intercept = -sum(term.coefficients[0] * term.low for term in terms if not term.levels)
    equation = RiskModel(intercept=intercept, terms=terms, covariance=np.eye(size).tolist())
    whole = OutcomeModel(name="Event", design="present", equation=equation)
    model = TargetModel(whole, whole.horizons[0])
    measures = {
        t.column: Measure(Variable(name=t.column, label=t.column, kind="number", levels=t.levels)) for t in terms
    }
    with browser.new_page() as page:
        page.set_content(with_font(draw_nomogram(model, measures, layout).svg))
        page.evaluate("document.fonts.ready")
        (_, frame), *labels = page.evaluate(BOXES)

    texts = [text for text, _ in labels]
    assert [texts.count(level) for level in ("Yes", "<15.75", "<= 6", "a*b_c", "<b>", "Centre 29")] == [1] * 6
    for text, box in labels:
        assert frame["left"] <= box["left"] and box["right"] <= frame["right"] and box["bottom"] <= frame["bottom"], (
            text
        )
    for (first, a), (second, b) in itertools.combinations(labels, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across <= 0 or down <= 0.2 * a["height"], (first, second)
