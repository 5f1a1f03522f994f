import pytest
from playwright.sync_api import expect

from tests.browser.patient import field


@pytest.mark.parametrize("width", [820, 1024])
def test_the_patient_form_keeps_its_labels_readable_on_a_tablet(open_page, width):
    page = open_page("/patient", width=width, height=1180)
    label = field(page, "Systolic pressure").evaluate("box => box.labels[0].getBoundingClientRect().toJSON()")
    assert label["width"] > 100


def test_the_baseline_table_hides_no_rows(open_page):
    table = open_page("/cohort").locator(".sheet", has_text="Takes diabetes tablets")
    assert table.evaluate("box => box.scrollHeight - box.clientHeight") <= 1


def test_the_fuzzy_curves_stand_beside_an_editor_that_follows_a_click(open_page):
    page = open_page("/fuzzy", width=1280, height=720)
    assert page.locator(".stPlotlyChart").first.bounding_box()["y"] < 400
    page.locator('[id^="member-"]', has_text="LDL cholesterol").click()
    expect(page.get_by_role("spinbutton", name="Best")).to_have_value("70.54")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1920, 1080)])
def test_a_lesson_fills_a_projector_and_does_not_run_off_it(open_page, width, height):
    chart = open_page("/learn", width=width, height=height).locator(".stPlotlyChart .main-svg").first.bounding_box()
    assert 0.8 * height < chart["y"] + chart["height"] <= height


def test_a_finger_on_a_chart_scrolls_the_page(open_page):
    page = open_page("/learn", width=390, height=760, has_touch=True, is_mobile=True)
    top, touch = page.locator(".nsewdrag").first.bounding_box()["y"], page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": top + 20 - 20 * step}]})
    expect(page.get_by_test_id("stMain")).not_to_have_js_property("scrollTop", 0, timeout=5000)


@pytest.mark.parametrize("width", [820, 1366])
def test_the_tree_is_centred_in_its_frame(open_page, width):
    page = open_page("/tree", width=width)
    frame, tree = (page.locator(part).bounding_box() for part in (".root svg", ".root .graph"))
    assert tree["x"] + tree["width"] / 2 == pytest.approx(frame["x"] + frame["width"] / 2, abs=10)
