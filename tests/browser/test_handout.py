import re

from playwright.sync_api import expect

from tests.browser.driver import settle
from tests.browser.patient import fill

# Stands in for the print dialog, in every frame.
KEEP_PRINTED = "window.print = () => { window.top.printed = document.documentElement.outerHTML; }"


def test_an_old_patients_handout_waits_for_a_profile_and_prints_on_one_page_with_the_low_first(open_page):
    page = open_page()
    page.add_init_script(KEEP_PRINTED)
    page.get_by_role("button", name="Assess a patient with RECODe").click()
    settle(page)
    page.get_by_role("button", name="New patient").click()
    settle(page)
    values = {"Fasting glucose": 45, "HbA1c": 9.1, "Systolic blood pressure": 155, "Diastolic blood pressure": 85}
    fill(page, Age=85, BMI=31, **values)
    page.get_by_role("radio", name="Priorities").click()
    button = page.get_by_role("button", name="Print the handout")
    expect(button).to_be_disabled()

    page.get_by_text("Older, several illnesses", exact=True).click()
    settle(page)
    button.click()
    printed = page.wait_for_function("() => window.printed").json_value()
    paper = page.context.new_page()
    paper.set_content(printed)
    expect(paper.locator("li").first).to_contain_text("Fasting glucose: 45 mg/dL, too low")
    expect(paper.locator(".today")).to_contain_text("Contact your diabetes care team today")
    assert not paper.locator("li", has_text=re.compile("HbA1c|BMI")).count()
    assert len(re.findall(rb"/Type\s*/Page\b", paper.pdf(prefer_css_page_size=True))) == 1
