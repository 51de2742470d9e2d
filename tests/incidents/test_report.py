"""The report of incidents, in Chromium."""

import pytest
from playwright.sync_api import expect

import eventlens
from tests.incidents.news import CORPUS, HOSTILE


@pytest.fixture(scope="module")
def report(detector, tmp_path_factory):
    more = [
        {"id": n, "text": f"Police arrested {n} students today.", "date": f"{1900 + n}-01-01"}
        for n in range(2, 62)
    ]
    file = tmp_path_factory.mktemp("report") / "incidents.html"
    eventlens.write(detector.incidents([*CORPUS, HOSTILE, *more], explain=True), file)
    return file


@pytest.fixture
def page(open_page, report):
    page = open_page(report)
    yield page
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0


def cells(page, name):
    return page.locator(f'#table td[data-cell="{name}"]')


def test_a_cell_opens_its_sentence_its_rule_and_its_event_s_explanation(page):
    cells(page, "date").filter(has_text="1989-05-04").click()
    shown = page.locator("#evidence .evidence:visible", has_text="yesterday")
    expect(shown.locator("mark")).to_have_text("yesterday")
    expect(shown).to_contain_text("document date")
    expect(
        page.locator("#evidence .mention:visible summary", has_text='"attacked" is Attack').first
    ).to_be_visible()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#panel-title")).to_have_text("Place: Huancayo, PE")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()


def test_users_text_stays_text(page):
    for name in ("type", "sources"):
        cells(page, name).first.click()
        expect(page.locator("#evidence")).to_contain_text("<script>")


@pytest.mark.parametrize(
    ("name", "value"),
    [("search", "zurich bank"), ("search", "o'brien"), ("place", "huancayo"), ("who", "northern")],
)
def test_a_filter_narrows_the_table_and_the_map(page, name, value):
    page.fill(f'[name="{name}"]', value)
    expect(page.locator("#count")).to_have_text("1 of 65 incidents")
    expect(page.locator("#dots circle")).to_have_count(1)


def test_the_charts_filter_and_back_undoes_it(page):
    page.fill('[name="from"]', "1989-01-01")
    expect(cells(page, "type")).to_have_count(5)
    page.locator("#timeline .bar").first.click()
    expect(cells(page, "date")).to_have_text(["1989-05-04"])
    page.go_back()
    expect(page.locator('[name="to"]')).to_have_value("")
    page.locator("#dots circle", has_text="Cork").click()
    expect(cells(page, "target")).to_have_text(["Dana O’Brien"])


def test_printing_shows_every_row(page):
    expect(cells(page, "type")).to_have_count(50)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(cells(page, "type")).to_have_count(65)
