"""The Patient page with a mouse, with a finger and on paper."""

import re

import pytest
from playwright.sync_api import expect

from diabcore.clinic.assessment import risk_of
from diabcore.formatting import percent
from tests.browser.driver import settle, upload
from tests.browser.patient import field, fill, hold, place_of, risk, touch
from tests.curved import PATIENT, curved_model

FILE = curved_model()


@pytest.fixture
def open_patient(open_page, tmp_path):
    def open_(**options):
        (tmp_path / "model.json").write_text(FILE.replace(example=PATIENT).to_json(), encoding="utf-8")
        page = open_page(**options)
        upload(page, tmp_path / "model.json")
        expect(field(page, "HbA1c")).to_have_value("8.44")
        return page

    return open_


def printed(page):
    """The document that the Print button hands to the browser."""
    page.get_by_role("button", name="Print", exact=True).click()
    paper = page.frame_locator(".st-key-nomogram iframe")
    expect(paper.locator(".nomogram svg")).to_be_attached()
    return "<!doctype html>" + paper.locator("html").evaluate("html => html.outerHTML")


def test_only_a_drag_changes_a_value_and_the_risk_follows_it_and_paper_says_the_same(open_patient):
    page = open_patient()
    x, y = place_of(page, "HbA1c")
    for offset in (0, 60, 500, -200):
        page.mouse.click(min(x + offset, 1420), y)
    settle(page)
    expect(field(page, "HbA1c")).to_have_value("8.44")
    expect(page.locator(".what-if")).to_have_count(0)

    fill(page, Diastolic=115)
    hold(page, "HbA1c", 120)
    tried = float(page.get_by_role("slider", name="HbA1c").get_attribute("aria-valuetext"))
    expected = risk_of(FILE.targets[0], PATIENT | {"hba1c": tried}).estimate
    assert tried > 9
    assert float(page.locator(".risk").inner_text()[:-1]) == pytest.approx(100 * expected.value, abs=0.1)
    page.mouse.up()
    expect(page.locator(".what-if")).to_contain_text(f"HbA1c {tried:g}%")
    assert risk(page) == pytest.approx(expected.value)

    fill(page, Duration="")
    on_screen = page.locator(".answer").text_content()
    with page.context.new_page() as paper:
        paper.set_content(printed(page))
        paper.emulate_media(media="print")
        assert paper.locator(".answer").text_content() == on_screen.replace("Back to measured", "")
        for words in ("95% interval", "Assumed for blanks: Duration", "What if", "Example patient", "Not checked here"):
            assert words in paper.locator("body").inner_text()
        expect(paper.locator(".answer > .alert")).to_contain_text("115")
        assert paper.locator(".marker:visible").count() == 7
        assert len(re.findall(rb"/Type\s*/Page\b", paper.pdf(format="A4"))) == 1

    page.get_by_role("radio", name="Priorities").click()
    expect(page.locator(".st-key-consultation > *").last).to_contain_text("8.4%")
    page.get_by_text("What if", exact=True).click()
    expect(field(page, "HbA1c")).to_have_value("8.44")

    page.get_by_role("radio", name="Nomogram").click()
    page.get_by_title("Stroke").click()
    expect(page.locator(".risk")).to_have_text(percent(risk_of(FILE.targets[3], PATIENT | {"dbp": 115}).estimate.value))
    expect(page.get_by_role("slider", name="Systolic")).to_be_visible()
    paper = printed(page)
    assert "already have" in paper
    assert "Cholesterol runs against clinical knowledge" in paper


def test_on_a_phone_a_swipe_scrolls_a_drag_can_be_undone_and_the_risk_stays_in_view(open_patient):
    page = open_patient(width=390, height=844, has_touch=True, is_mobile=True)
    main, strip = page.get_by_test_id("stMain"), page.locator(".strip")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.locator(".nomogram svg").evaluate("svg => svg.getScreenCTM().a * svg.getAttribute('font-size')") >= 12

    for offset, drift in ((0, 0), (0, 40), (70, 10)):  # from the marker, and from its axis
        x, y = place_of(page, "HbA1c")
        before = main.evaluate("main => main.scrollTop")
        touch(page, (x + offset, y), drift, 150)
        assert main.evaluate("main => main.scrollTop") < before - 50
    page.touchscreen.tap(*place_of(page, "HbA1c"))
    settle(page)
    expect(field(page, "HbA1c")).to_have_value("8.44")

    touch(page, place_of(page, "HbA1c"), 80, 6)
    expect(strip).to_contain_text("What if")
    assert float(field(page, "HbA1c").input_value()) > 9
    strip.get_by_text("Back to measured").tap()
    expect(field(page, "HbA1c")).to_have_value("8.44")

    fill(page, Glucose=28)
    field(page, "Glucose").tap()
    expect(field(page, "Glucose")).to_have_attribute("inputmode", "text")  # to type its unit
    fill(page, Glucose=45)
    expect(strip.get_by_text("glucose 45 mg/dL is too low")).to_be_in_viewport()

    field(page, "Smoking").evaluate("box => box.scrollIntoView()")
    fill(page, Smoking="Current")
    expect(strip).to_be_in_viewport()
    expect(strip).to_contain_text(percent(risk_of(FILE.targets[0], PATIENT | {"smoking": "Current"}).estimate.value))

    page.get_by_role("radio", name="Priorities").tap()
    settle(page)
    expect(page.get_by_role("radio", name="Priorities")).to_be_in_viewport()
