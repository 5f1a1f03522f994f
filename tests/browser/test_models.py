from playwright.sync_api import expect

from tests.browser import driver


def test_the_slider_moves_the_point_the_matrix_and_the_table_together(open_page):
    page = open_page("/models")
    point = page.locator(".js-plotly-plot path.point")
    parts = [page.get_by_role("region", name=name, exact=True) for name in ("Confusion matrix", "Performance")]
    place, texts = point.get_attribute("transform"), [part.text_content() for part in parts]
    page.get_by_role("slider").press("PageUp")
    driver.settle(page)
    expect(point).to_have_count(1)
    expect(point).not_to_have_attribute("transform", place)
    for part, before in zip(parts, texts, strict=True):
        expect(part).not_to_have_text(before)


def test_the_grid_carries_on_through_a_change_of_page(open_page):
    page = driver.on_sample(open_page(), "Heart attack", "Models")
    page.get_by_role("radio", name="Scenario grid").click()
    page.get_by_role("button", name="Run the grid").click()
    driver.go(page, "Tree")
    driver.go(page, "Models")
    page.get_by_role("radio", name="Scenario grid").click()
    driver.settle(page)
    expect(page.get_by_role("region", name="AUC in every scenario")).to_contain_text("Complete rows")
