"""Retakes the pictures in `docs/images/`: `python -m docs.screenshots`."""

from pathlib import Path

from tests.browser import driver

if __name__ == "__main__":
    with driver.serve() as (address, _), driver.chromium() as browser:
        page = driver.new_page(browser, address)
        page.goto("/")
        driver.settle(page)
        for name in ("Tree", "Models", "Patient", "Learn"):
            driver.go(page, name)
            page.mouse.move(0, 0)
            page.wait_for_timeout(1000)
            page.screenshot(path=Path(__file__).parent / "images" / f"{name.lower()}.png")
