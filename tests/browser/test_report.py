import itertools
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from diabcore.estimate import Estimate
from diabcore.models.kinds import KINDS
from diabcore.study.analysis import open_sample
from diabcore.study.grid import Grid, Scenario
from diabcore.study.models import Entry
from diabcore.study.trees import fitted_tree
from diabcore.views.report.appendix import grid_blocks
from diabcore.views.report.contents import contents
from diabcore.views.report.printing import report_html
from tests.cohorts import analysis_of

A4 = {"width": 680, "height": 1009}  # pixels between the margins
QUICK = {"models": ["tree"], "resampling": {"folds": 2}}
MEASURE = """() => {
  const box = (e) => e.getBoundingClientRect().toJSON();
  const points = (e) => {
    const scale = e.getScreenCTM?.() ?? { a: 1, b: 0 };
    return 0.75 * parseFloat(getComputedStyle(e).fontSize) * Math.hypot(scale.a, scale.b);
  };
  const shown = (e) => e.textContent.trim() && e.checkVisibility({ visibilityProperty: true }) && box(e).width;
  const all = (root, what) => [...root.querySelectorAll(what)].filter(shown);
  return {
    smallest: Math.min(...all(document, "p, td, th, figcaption, figure text").map(points)),
    width: document.documentElement.scrollWidth,
    figures: [...document.querySelectorAll("figure")].map((figure) => ({
      caption: figure.querySelector("figcaption").textContent,
      height: box(figure).height,
      labels: all(figure, "text").map((e) => [e.textContent, box(e), box(e.ownerSVGElement)]),
    })),
  };
}"""


def wide_study():
    """A model of 25 terms with long names, and a tree that is grown as far as it will go."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 10, (900, 25)).round(1))
    frame.columns = [f"Marker {letter} in the fasting morning sample" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXY"]
    risk = 1 / (1 + np.exp(-(frame - 50).sum(axis=1) / 30))
    return analysis_of(
        frame.assign(retinopathy=np.where(rng.random(900) < risk, "Yes", "No")),
        clinic={"kind": "logistic", "select": False},
        tree={"max_depth": 6, "alpha": None, "prune": None},
        comparison=QUICK,
    )


def simulated_clinic():
    """One outcome as analysed, then a made-up grid of all of them, with every model in both its forms."""
    sample = open_sample("simulated")
    entries = [Entry(name, on) for name, kind in KINDS.items() for on in (False, True) if kind.can_balance or not on]
    measures = dict.fromkeys(["auc", "sensitivity", "specificity", "accuracy", "ppv", "npv"], Estimate(0.78, 0.68, 1))
    measures["mcc"] = Estimate(-0.18, -0.28, -0.08)
    results = dict.fromkeys(entries, measures), dict.fromkeys(entries, "10-fold cross-validation"), {}
    rows = [Scenario(target, way, 1943, 188, *results) for target in sample.targets for way in ("median", "complete")]
    analysis = sample.changed(outcomes=sample.study.outcomes[:1], comparison=QUICK)
    return [*contents(analysis), *grid_blocks(Grid(entries, entries[0], rows))]


@pytest.fixture
def printed(browser, tmp_path):
    """Checks that blocks print legibly, and gives each figure's caption and labels."""

    def check(blocks):
        (tmp_path / "report.html").write_text(report_html("A study", "", blocks), encoding="utf-8")
        with browser.new_page(viewport=A4) as page:
            page.emulate_media(media="print")
            page.goto((tmp_path / "report.html").as_uri(), timeout=120_000)
            page.wait_for_function("[...document.querySelectorAll('.plotly-graph-div')].every(e => e._fullLayout)")
            found = page.evaluate(MEASURE)
            page.emulate_media(media="screen")
            page.set_viewport_size({"width": 390, "height": 844})
            assert page.evaluate("document.documentElement.scrollWidth") == 390  # on a phone too
        assert found["smallest"] >= 7
        assert found["width"] <= A4["width"]  # or the browser would shrink every page to fit
        assert [fault for figure in found["figures"] for fault in faults(figure)] == []
        return [(figure["caption"], [text for text, *_ in figure["labels"]]) for figure in found["figures"]]

    return check


def faults(figure):
    if figure["height"] > A4["height"]:
        yield figure["caption"], "is taller than a page"
    for text, box, frame in figure["labels"]:
        before = max(frame[side] - box[side] for side in ("left", "top"))
        if max(before, *(box[side] - frame[side] for side in ("right", "bottom"))) > 1:
            yield figure["caption"], text, "is clipped"
    for (first, a, _), (second, b, _) in itertools.combinations(figure["labels"], 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        if across > 0.5 and down > 0.3 * min(a["height"], b["height"], 14):  # a line's box is taller than its letters
            yield figure["caption"], first, second


def test_a_large_tree_and_a_model_of_25_terms_print_whole_and_legibly(printed):
    analysis = wide_study()
    tree, figures = fitted_tree(analysis, analysis.targets[0]).get().tree_, printed(contents(analysis))
    assert len(tree.leaves) > 20
    drawn = " ".join(text for _, labels in figures for text in labels)
    assert {int(each) for each in re.findall(r"Node (\d+)", drawn)} == set(tree.by_id)
    axes = " ".join(text for caption, labels in figures if caption.startswith("Nomogram") for text in labels)
    assert len(set(re.findall("Marker ([A-Y])", axes))) == 25


def test_the_simulated_clinic_and_its_grid_print_legibly(printed):
    figures = printed(simulated_clinic())
    cells = [text for caption, labels in figures if caption == "AUC by scenario." for text in labels if text == "0.78"]
    assert len(cells) == 18 * sum(1 + kind.can_balance for kind in KINDS.values())


def test_the_report_page_previews_the_report_in_a_sandbox(open_page):
    page = open_page("/report")
    frame = page.locator("iframe[title='The report']")
    expect(frame).to_have_attribute("sandbox", "allow-scripts")
    expect(frame.content_frame.locator(".main-svg").first).to_be_visible()
    checklist = frame.content_frame.get_by_role("heading", name="TRIPOD+AI checklist")
    checklist.wait_for()
    frame.content_frame.get_by_role("link", name="Appendix: Reporting checklist").click()
    expect(checklist).to_be_in_viewport()
