"""Faults that the web page once had, each in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.common import serving
from tests.server.test_page import expect_score, page  # noqa: F401

# ruff: noqa: F811
HIT = "A rocket hit the depot."


def choose(page, name, text):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def opened(page, text):
    page.fill("#text", text)
    page.click("#find")
    page.click("#events mark >> nth=0")
    expect(page.locator("#answer summary").first).to_be_visible()


def test_typed_text_is_never_lost_and_results_name_their_source(page):
    page.fill("#text", HIT)
    page.click("#example")
    expect(page.locator("#source")).to_have_text("From the example.")
    choose(page, "good.txt", "Police arrested him.")
    expect(page.locator("#source")).to_have_text("From good.txt.")
    page.set_viewport_size({"width": 900, "height": 250})
    page.locator("#next").scroll_into_view_if_needed()
    choose(page, "bad.rtf", "x")
    expect(page.locator("#problem")).to_be_in_viewport()
    expect(page.locator("#source")).to_have_text("From good.txt.")
    expect(page.locator("#text")).to_have_value(HIT)


def test_an_ordinary_sheet_fits(page):
    article = (
        "Rebels attacked the port. " + "The harbour is the largest one on the coast, by far. " * 33
    )
    choose(page, "news.jsonl", "\n".join([json.dumps({"text": article})] * 300))
    expect(page.locator("#heading")).to_have_text("300 events in 300 documents", timeout=60_000)


def test_the_score_is_that_of_the_box(page, detector):
    opened(page, HIT)
    edited = "Today a rocket hit the depot."
    page.fill("#sentence", edited)
    expect(page.locator("#inspector")).to_have_attribute("data-stale", "true")
    page.click("[name=hide]:text-is('rocket')")
    [first] = detector.detect(HIT).events
    expect_score(
        page, first, *detector.explain(edited, at=(15, 18), type=first.type, hide=[(8, 14)]).events
    )


@pytest.mark.parametrize(
    "text",
    [
        "The old men " + "and their friends from the hills " * 30 + "took the town at last.",
        "Troops\x07 took\x1b the town.",
    ],
)
def test_the_panel_and_the_card_have_one_score(page, text):
    opened(page, text)
    score = page.locator("#events [aria-current] header span").first.inner_text()
    expect(page.locator("#score")).to_have_text(score.removeprefix("score "))


def test_an_edit_follows_whole_words(page):
    opened(page, HIT)
    page.fill("#sentence", "The white rocket hit a school!")
    expect(page.locator("#answer .switches")).to_contain_text("school")
    expect(page.locator("#answer .switches mark")).to_have_text("hit")
    page.fill("#sentence", "")
    page.locator("#sentence").press_sequentially("A white van hit us", delay=30)
    expect(page.locator("#answer .switches")).to_contain_text("us")
    expect(page.locator("#answer .switches mark")).to_have_text("hit")


def test_a_wrong_token_and_a_stopped_server_are_told(page):
    with serving("--token", "secret") as (url, _):
        page.goto(url)
        page.click("#example")
        page.fill("#token", "guess")
        page.click("#example")
        expect(page.locator("#problem")).to_contain_text("wrong token")
        page.fill("#token", "secret")
        opened(page, f"{HIT} Police arrested him.")
    page.click("#events mark >> nth=1")
    expect(page.locator("#obstacle")).to_contain_text("does not answer")
    expect(page.locator("#answer")).to_be_empty()


def test_the_keyboard_a_phone_and_a_dark_preference(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.emulate_media(color_scheme="dark")
    page.click("#example")
    expect(page.locator("#heading")).to_be_focused()
    for _ in range(7):
        page.keyboard.press("Tab")
    expect(page.locator(".el-sentence").first).to_be_focused()
    page.keyboard.press("Enter")
    page.locator("#sentence").click()  # It would fail if the score's bar covered the box.
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 30)")
