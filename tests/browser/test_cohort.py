import pandas as pd
from playwright.sync_api import expect

from diabcore.formatting import percent
from tests.browser import driver


def test_an_upload_with_a_competing_event_becomes_a_five_year_cohort(open_page, reference, tmp_path):
    path = tmp_path / "clinic.csv"
    pd.DataFrame(reference("cohort")["data"])[["x", "group", "time", "status"]].to_csv(path, index=False)
    page = open_page("/")
    driver.upload(page, path)
    page.get_by_role("button", name="Status", exact=True).click()
    driver.settle(page)
    page.get_by_role("radio", name="years").click()
    driver.settle(page)
    for label, level in (("The event is", "1"), ("Competing event", "2")):
        driver.choose(page, label, level)
        page.keyboard.press("Escape")
    page.get_by_role("button", name="Use this outcome").click()
    driver.settle(page)
    page.get_by_test_id("stSidebar").get_by_role("radio", name="5").click()
    driver.settle(page)
    driver.go(page, "Cohort")
    five_years = reference("cohort")["competing"]["value"][2]
    expect(page.locator(".lead")).to_contain_text("Status within 5 years")
    expect(page.locator(".lead")).to_contain_text(f"the risk is {percent(five_years)}")
