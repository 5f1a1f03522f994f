"""The shipped font and right-to-left names, as a browser lays them out."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from diabcore.models.cart.classifier import CartClassifier
from diabcore.views.font import with_font
from diabcore.views.markup import render
from diabcore.views.style import plain
from diabcore.views.svg import picture, text, width_of
from diabcore.views.tree import drawing
from tests.browser import driver

AGE, WEIGHT = "גיל החולה", "الوزن"
LEFT_EDGES = """(element, parts) => parts.map((part) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(part));
  const [range, start] = [new Range(), walker.currentNode.data.indexOf(part)];
  range.setStart(walker.currentNode, start);
  range.setEnd(walker.currentNode, start + part.length);
  return range.getBoundingClientRect().left;
})"""
SPILLS = """() => [...document.querySelectorAll('.pickable text')].filter((text) => {
  const [words, box] = [text, text.closest('.pickable').querySelector('path')].map((each) => each.getBBox());
  return words.x < box.x || words.x + words.width > box.x + box.width;
}).map((text) => text.textContent)"""


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page() as page:
        yield page


def show(page, markup):
    """Returns how many faces of the shipped font it loaded."""
    page.set_content(markup)
    return page.evaluate("document.fonts.ready.then((all) => [...all].filter((f) => f.status == 'loaded').length)")


def tree_file(column):
    values = np.arange(80)
    tree = CartClassifier().fit(pd.DataFrame({column: values}), values > 40).tree_
    return drawing.render(drawing.tree_dot(tree, {}), "svg").decode()


@pytest.mark.parametrize("words", ["HbA1c ≥ 53 µmol × m² – p′", "Białko w moczu", "Глюкоза натощак"])
def test_a_saved_drawing_carries_its_font_and_is_as_wide_as_measured(page, words):
    assert show(page, with_font(picture(text(words, 200, 20, font_weight=700), 400, 40, "")))
    drawn = page.locator("text").evaluate("text => text.getComputedTextLength()")
    assert drawn == pytest.approx(width_of(words), rel=0.02)


@pytest.mark.parametrize("column", ["Waist-to-hip ratio WWWWW", "illili illili illili", "Жёлчные кислоты ЩЖШЮ"])
def test_a_tree_s_text_stays_in_its_boxes(page, column):
    assert show(page, tree_file(column))
    assert page.evaluate(SPILLS) == []


@pytest.mark.parametrize(
    "markup_of",
    [
        lambda words: picture(text(words, 200, 20), 400, 40, ""),
        lambda words: render("risks.html", table={"headings": [], "rows": {}, "note": words}),
        plain,
    ],
    ids=["drawing", "template", "chart"],
)
@pytest.mark.parametrize("first", [AGE, f"\u202e{AGE}"], ids=["name", "name with an override"])
def test_right_to_left_names_leave_a_sentence_in_order(page, markup_of, first):
    show(page, markup_of(f"{first} ≤ 50, {WEIGHT} (12 to 34)"))
    edges = page.locator("body").evaluate(LEFT_EDGES, [AGE, "≤", "50", WEIGHT, "12", "34"])
    assert edges == sorted(edges)
    first_word, second_word = page.locator("body").evaluate(LEFT_EDGES, AGE.split())
    assert first_word > second_word


def test_the_dashboard_serves_the_font_and_keeps_a_rule_in_order(open_page, tmp_path):
    rng = np.random.default_rng(0)
    ages, weights = rng.integers(30, 80, 300), rng.integers(50, 110, 300)
    events = rng.random(300) < np.where(ages > 55, 0.7, 0.2)
    frame = pd.DataFrame({AGE: ages, WEIGHT: weights, "retinopathy": np.where(events, "Yes", "No")})
    frame.to_csv(tmp_path / "clinic.csv", index=False)
    page = open_page()
    page.wait_for_function("[...document.fonts].some((face) => face.family == 'Arimo' && face.status == 'loaded')")
    driver.upload(page, tmp_path / "clinic.csv")
    page.get_by_role("button", name="Retinopathy").click()
    page.get_by_test_id("stSidebar").get_by_text("Your cohort").wait_for()
    driver.settle(page)
    driver.go(page, "Tree")
    edges = page.locator(".lead").first.evaluate(LEFT_EDGES, [AGE, ">"])
    assert edges == sorted(edges)


def test_a_saved_chart_carries_the_font(open_page, page, tmp_path):
    saved = driver.save(open_page("/cohort"), "Download plot", tmp_path)
    assert saved.name == "flow-of-patients.svg"
    assert ElementTree.parse(saved).getroot().tag.endswith("svg")
    assert show(page, saved.read_text(encoding="utf-8"))
