"""Driving the Patient page."""

from tests.browser.driver import settle


def field(page, label):
    return page.locator(".st-key-form").get_by_label(label, exact=True)


def fill(page, **values):
    for label, value in values.items():
        box = field(page, label)
        box.evaluate("box => box.closest('details').open = true")
        if box.evaluate("box => box.tagName") == "SELECT":
            box.select_option(value)
        else:
            box.fill(str(value))
            box.press("Enter")
    settle(page)


def risk(page):
    """Unrounded."""
    return float(page.locator(".risk").get_attribute("data-risk"))


def drag(page, title, pixels):
    """Returns how far the marker had moved before it was let go."""
    marker = page.get_by_role("slider", name=title).locator("circle")
    marker.scroll_into_view_if_needed()
    box = marker.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y, steps=5)
    moved = marker.bounding_box()["x"] - box["x"]
    page.mouse.up()
    settle(page)
    return moved
