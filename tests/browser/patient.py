"""Driving the Patient page."""

from tests.browser.driver import settle


def field(page, label):
    return page.locator(".fields").get_by_label(label, exact=True)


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


def place_of(page, label):
    """Of a marker, which is brought to the middle of the screen."""
    marker = page.get_by_role("slider", name=label, exact=True).locator("circle")
    marker.evaluate("marker => marker.scrollIntoView({block: 'center'})")
    box = marker.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold(page, label, right, down=0):
    """Drag with the mouse, and keep its button down."""
    x, y = place_of(page, label)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=5)


def drag(page, label, pixels):
    """Returns how far the marker had moved before it was let go."""
    start = place_of(page, label)[0]
    hold(page, label, pixels)
    moved = place_of(page, label)[0] - start
    page.mouse.up()
    settle(page)
    return moved


def touch(page, start, right, down):
    """One finger's stroke, which the browser is free to take as a scroll."""
    session = page.context.new_cdp_session(page)
    for step in range(11):
        point = {"x": start[0] + right * step / 10, "y": start[1] + down * step / 10}
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
        )
    page.wait_for_timeout(150)  # so that it is no fling
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.detach()
