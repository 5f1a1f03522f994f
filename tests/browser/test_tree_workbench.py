from playwright.sync_api import expect

from tests.browser import driver


def test_a_node_is_clicked_its_cutoff_moved_and_the_move_undone(open_page, tmp_path):
    page = driver.on_sample(open_page(), "Heart attack", "Tree")
    drawing = page.locator("svg", has=page.locator("#node-1"))
    page.locator("#node-7").click()
    expect(page.get_by_role("heading", name="Node 7: Age > 54.5 years")).to_be_visible()
    driver.settle(page)
    page.get_by_role("radio", name="Cutoffs and edits").click()
    page.get_by_role("spinbutton", name="Cutoff").fill("8")
    page.get_by_role("button", name="Split here").click()
    expect(drawing).to_contain_text("≤ 8%")
    expect(page.locator("#node-7")).to_contain_text("split by hand")
    expect(page.get_by_text("apparent only")).to_be_visible()
    driver.settle(page)
    assert "≤ 8%" in driver.save(page, "SVG", tmp_path).read_text(encoding="utf-8")

    page.get_by_role("button", name="Undo").click()
    expect(drawing).to_contain_text("≤ 7.45%")
    expect(page.get_by_text("apparent only")).to_have_count(0)


def test_the_keyboard_picks_nodes_and_the_drawing_zooms_and_pans(open_page):
    page = driver.on_sample(open_page(), "Heart attack", "Tree")
    root = page.locator("#node-1")
    root.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    heading = page.get_by_role("heading", name="Node 3: Age > 54.5 years")
    expect(heading).to_be_visible()
    expect(page.locator("#node-3")).to_be_focused()

    fitted = root.bounding_box()
    page.get_by_role("button", name="Zoom in").click()
    zoomed = root.bounding_box()
    assert zoomed["width"] > 1.4 * fitted["width"]
    page.locator("#node-7").hover()
    start = page.locator("#node-7").bounding_box()
    page.mouse.down()
    page.mouse.move(start["x"] + start["width"] / 2, start["y"] - 60, steps=4)
    page.mouse.up()
    assert root.bounding_box()["y"] < zoomed["y"] - 50
    driver.settle(page)
    expect(heading).to_be_visible()  # a drag that starts on a node does not pick it

    page.locator("#node-7").press("ArrowUp")
    page.locator("#node-3").press("ArrowDown")
    expect(page.get_by_role("heading", name="Node 6")).to_be_visible()
    for _ in range(3):
        page.get_by_role("slider", name="Depth").press("ArrowLeft")
    expect(heading).to_be_visible()  # the leaf that took it in
    expect(page.locator("#node-3")).to_have_attribute("aria-pressed", "true")
