import os

import pytest

from tests.browser import driver


@pytest.fixture(scope="package")
def browser():
    if driver.CHROMIUM is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium, Chrome or Edge is needed. On Debian: apt-get install chromium")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def address(browser):
    with driver.serve() as (address, _):
        yield address


@pytest.fixture
def open_page(browser, address):
    """`open_page("/tree")` in a fresh browser. The test fails if any request tried to leave the server."""
    pages = []

    def open_(path="/", **options):
        pages.append(driver.new_page(browser, address, **options))
        pages[-1].goto(path)
        driver.settle(pages[-1])
        return pages[-1]

    yield open_
    for page in pages:
        page.context.close()
    assert [url for page in pages for url in page.outside] == []
