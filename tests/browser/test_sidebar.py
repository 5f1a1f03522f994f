from playwright.sync_api import expect


def test_a_sidebar_that_covers_the_page_closes_when_a_page_is_chosen(open_page):
    page = open_page(width=700)
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Learn").click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
