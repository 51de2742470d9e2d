"""From an empty project to an exported table, in Chromium."""

import csv
import json
import re
import tomllib

import pytest
from playwright.sync_api import expect

from benchmarks.common import serving
from tests.incidents.news import CORPUS, HOSTILE

SLOW = 30_000


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", problems.append)
    page.on(
        "request", lambda r: r.url.startswith(("http://127.0.0.1:", "blob:")) or problems.append(r)
    )
    yield page
    assert (page.evaluate("window.ran"), page.locator("img").count(), problems) == (None, 0, [])
    page.close()


@pytest.fixture
def news(tmp_path):
    (folder := tmp_path / "news").mkdir()
    (folder / "all.jsonl").write_text("".join(json.dumps(r) + "\n" for r in [*CORPUS, HOSTILE]))
    (folder / "later.txt").write_text(
        "🔥 Notes.\r\n\r\nNorvex shed 300 staff. Baltrix cut its prices."
    )
    (folder / "old.rtf").write_text("x")
    return folder


def row(page, words):
    return page.locator("#table tbody tr", has_text=words)


def cell(page, words, name):
    return row(page, words).locator(f'[data-cell="{name}"]')


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def in_dialog(page, key, name):
    page.keyboard.press(key)
    expect(page.locator(f"#{name}")).to_be_visible()
    return page.locator(f"#{name}")


def exported(page, format):
    page.click("#export")
    page.select_option("#exporting select", format)
    with page.expect_download() as started:
        page.click("#exporting .primary")
    return started.value.path().read_text("utf-8-sig")


def test_from_an_empty_project_to_an_exported_table_across_a_restart(page, news, tmp_path):
    project = str(tmp_path / "p.eventlens")
    with serving("--project", project) as (url, _):
        page.goto(url)
        expect(page.locator("#empty")).to_be_visible()
        page.set_input_files("#folder", news)
        expect(page.locator("#notes")).to_contain_text("old.rtf")
        expect(row(page, "Huancayo")).to_be_visible(timeout=SLOW)

        cell(page, "Huancayo", "date").click()
        expect(page.locator("#evidence summary:visible").first).to_contain_text(" is ")
        press(page, "a")
        expect(row(page, "Huancayo")).to_contain_text("accepted")
        cell(page, "Cork", "type").click()
        press(page, "r")
        expect(row(page, "Cork")).to_have_count(0)
        press(page, "u")
        expect(row(page, "Cork")).to_have_count(1)

        cell(page, "Zürich", "counts").click()
        dialog = in_dialog(page, "e", "mending")
        page.keyboard.type("lots\n")
        expect(dialog.locator(".problem")).to_contain_text("no count")
        dialog.locator("input").fill("2 injured")
        press(page, "Enter")
        expect(cell(page, "Zürich", "counts")).to_have_text("2 injured")
        expect(cell(page, "Zürich", "counts")).to_be_focused()
        in_dialog(page, "t", "retyping")
        page.keyboard.type("Robbery\n")
        expect(cell(page, "Zürich", "type")).to_contain_text("Robbery")
    expect(page.locator("#offline")).to_contain_text("does not answer")

    with serving("--project", project) as (url, _):
        page.goto(url)
        page.select_option('[name="review"]', "edited")
        [only] = csv.DictReader(exported(page, "csv").splitlines())
        assert (only["type"], only["injured"], only["review"], only["source.date"]) == (
            "Robbery",
            "2",
            "edited",
            "1989-07-04",
        )
        page.go_back()
        expect(row(page, "Huancayo")).to_contain_text("accepted")
        assert (
            "a bank in Zürich" in tomllib.loads(exported(page, "schema"))["Robbery"]["accepted"][0]
        )
        assert [json.loads(line)["labelled"] for line in exported(page, "labels").splitlines()] == [
            False
        ] * 2


def test_the_keyboard_merges_splits_adds_defines_and_teaches(page, news, tmp_path):
    with serving("--project", str(tmp_path / "p"), "--schema", "conflict") as (url, _):
        page.goto(url)
        page.set_input_files("#files", [news / "all.jsonl", news / "later.txt"])
        expect(page.locator("#table tbody tr")).to_have_count(5, timeout=SLOW)
        page.locator('#table [tabindex="0"]').focus()
        press(page, "m", "ArrowDown", "m")
        expect(page.locator("#table tbody tr")).to_have_count(4)
        in_dialog(page, "s", "splitting")
        press(page, "Space", "Enter")
        expect(page.locator("#table tbody tr")).to_have_count(5)

        dialog = in_dialog(page, "d", "reading")
        dialog.locator('[name="document"]').select_option("later.txt")
        expect(dialog.locator("h2")).to_have_text("later.txt")
        dialog.locator("textarea").focus()
        press(page, "x", "Control+End", "Home", *["ArrowRight"] * 7, "Control+Shift+ArrowRight")
        dialog.locator('[name="use"]').select_option("define")
        dialog.locator('[name="name"]').fill("Layoff")
        press(page, "Enter")
        expect(row(page, "Layoff").first).to_be_visible(timeout=SLOW)
        press(page, "3")
        expect(page.locator("#rewriting textarea")).to_have_value(
            re.compile(r"Norvex \*shed\* 300")
        )

        press(page, "2")
        page.select_option("#taught-type", "Armed_attack")
        page.select_option("#sampling", "1")
        expect(page.locator("#question mark")).to_contain_text("attack")
        page.locator("#asked").focus()
        press(page, "y")
        expect(page.locator("#precision")).to_contain_text("1 of a random 1 are right")


def test_the_panel_stays_with_a_row_that_is_read_again(page, news, tmp_path):
    with serving("--project", str(tmp_path / "p")) as (url, _):
        page.goto(url)
        page.set_input_files("#files", news / "all.jsonl")
        cell(page, "Huancayo", "type").click(timeout=SLOW)
        before = row(page, "Huancayo").get_attribute("data-id")
        text = '[Harm]\nincludes = ["Attack", "Killing", "Destroying", "Kidnapping"]'
        stamp = page.request.get(f"{url}project/schema").json()["stamp"]
        step = {"step": "rewrite", "text": text, "stamp": stamp}
        assert page.request.post(f"{url}project/steps", data=step).ok
        expect(page.locator("#panel-title")).to_have_text("Type: Harm", timeout=SLOW)
        assert row(page, "Huancayo").get_attribute("data-id") != before
        expect(cell(page, "Huancayo", "type")).to_be_focused()


def test_a_second_tab_is_told_and_a_phone_needs_no_sideways_scrolling(page, news, tmp_path):
    with serving("--project", str(tmp_path / "p")) as (url, _):
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(url)
        page.set_input_files("#files", news / "all.jsonl")
        cell(page, "Zürich", "actor").click(timeout=SLOW)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        dialog = in_dialog(page, "e", "mending")
        other = page.context.browser.new_page()
        other.goto(url)
        cell(other, "Zürich", "type").click()
        press(other, "a")
        expect(row(other, "Zürich")).to_contain_text("accepted")
        other.close()
        page.keyboard.type("Red Cell\n")
        expect(dialog.locator(".problem")).to_contain_text("has changed")
        expect(dialog.locator("input")).to_have_value("Red Cell")
