"""Each action on the web page, in Chromium."""

import csv
import json

import pytest
from playwright.sync_api import expect

from benchmarks.common import serving
from tests.samples import SCRIPT

ATTACK = "🔥🔥 Rebels attacked the 𝒜 port."
ARREST = f"Police never arrested {SCRIPT} him."
QUIET = "👨‍👩‍👧 The sky is <s>grey</s>."
TEXT = f"{ATTACK}\n\n{ARREST}\n\n{QUIET}"


@pytest.fixture
def page(browser, service):
    """Fails the test if a script fails or runs from the text, or anything else is asked for."""
    page, problems = browser.new_page(viewport={"width": 1300, "height": 900}), []
    page.on("pageerror", problems.append)
    page.on(
        "request", lambda r: r.url.startswith(("http://127.0.0.1:", "blob:")) or problems.append(r)
    )
    page.goto(service)
    yield page
    assert page.evaluate("window.ran") is None
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    page.close()
    assert problems == []


@pytest.fixture
def found(page):
    page.fill("#text", TEXT)
    page.click("#find")
    expect(page.locator("#heading")).to_have_text("2 events in 1 document")
    return page


def shown(page):
    return page.locator("#events .el-event:visible header strong")


def expect_score(page, *events):
    expect(page.locator("#score")).to_have_text(" → ".join(f"{e.score:.2f}" for e in events))


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    return started.value.path().read_text("utf-8-sig").splitlines()


def test_events_with_roles_and_the_text_as_it_was(found):
    expect(shown(found)).to_have_text(["Attack", "Arrest", "No event"])
    expect(found.locator(".el-sentence")).to_have_text([ATTACK, ARREST, QUIET])
    expect(found.locator("#events mark")).to_have_text(["attacked", "arrested"])
    expect(found.locator("[data-role=Authorities]")).to_have_text("Police")


def test_filters(found):
    found.click("#types [value=Attack]")
    expect(shown(found)).to_have_text(["Attack"])
    found.click("#clear")
    found.click("#participants [value=police]")
    expect(shown(found)).to_have_text(["Arrest"])
    found.select_option("#happened", "yes")
    expect(shown(found)).to_have_count(0)
    found.click("#clear")
    found.select_option("#happened", "no")
    expect(shown(found)).to_have_text(["Arrest"])
    found.click("#clear")
    found.fill("#search", "<s>")
    expect(shown(found)).to_have_text(["No event"])


def test_an_event_gives_its_reason_and_any_word_why_not(found, detector):
    found.click("#events header >> nth=0")
    [event] = detector.explain(ATTACK).events
    expect(found.locator("#answer .el-event:not(#neurons) summary")).to_have_text(
        event.explanation.summary
    )
    expect(found.locator("#neurons .el-chosen")).to_contain_text("Attack")
    found.click("#events .el-word:text-is('grey')")
    start = QUIET.index("grey")
    [event] = detector.explain(QUIET, at=(start, start + 4)).events
    expect(found.locator("#question")).to_have_text("Why not “grey”?")
    expect(found.locator("#answer .el-event:not(#neurons) summary")).to_have_text(
        event.explanation.summary
    )
    found.click("#answer .el-word:text-is('sky')")
    expect(found.locator("#question")).to_have_text("Why not “sky”?")
    found.select_option("#as-type", "Attack")
    expect(found.locator("#answer header strong")).to_have_text("not Attack")


def test_hiding_words_moves_the_score(found, detector):
    found.click("#events mark >> nth=0")
    [whole], [hidden] = (detector.detect(ATTACK, hide=h).events for h in ([], [(3, 9), (25, 29)]))
    found.click("[name=hide]:text-is('Rebels')")
    expect(found.locator("#score")).to_contain_text("→")
    found.click("[name=hide]:text-is('port')")
    expect_score(found, whole, hidden)
    expect(found.locator("[name=hide][aria-pressed=true]")).to_have_text(["Rebels", "port"])
    found.click("#reset")
    expect_score(found, whole)
    expect(found.locator("[name=hide][aria-pressed=true]")).to_have_count(0)


@pytest.mark.parametrize(
    ("edited", "word"),
    [
        (f"😀 <i>Today</i> {ATTACK}", "attacked"),
        ("😀 Critics attacked his new book", "attacked"),
        (ATTACK.replace("attacked", "visited"), "visited"),
    ],
)
def test_an_edit_keeps_to_the_trigger_or_what_replaces_it(found, detector, edited, word):
    found.click("#events mark >> nth=0")
    expect(found.locator("#answer .el-event:not(#neurons) summary")).to_be_visible()
    found.fill("#sentence", edited)
    at = edited.index(word), edited.index(word) + len(word)
    [after] = detector.explain(edited, at=at, type="Attack").events
    expect(found.locator("#answer .el-event:not(#neurons) summary")).to_have_text(
        after.explanation.summary
    )
    expect_score(found, *detector.detect(ATTACK).events, after)


def test_deleting_the_trigger_is_told_and_can_be_undone(found):
    found.click("#events mark >> nth=0")
    expect(found.locator("#answer .el-event:not(#neurons) summary")).to_be_visible()
    found.fill("#sentence", ATTACK.replace("attacked", ""))
    expect(found.locator("#obstacle")).to_contain_text("is gone")
    found.fill("#sentence", ATTACK.replace("attacked", "bombed"))
    expect(found.locator("#question")).to_contain_text("bombed")
    expect(found.locator("#obstacle")).to_be_hidden()


def test_downloads_hold_what_passes_the_filters(found, detector):
    [line] = download(found, "JSON Lines")
    assert json.loads(line) == json.loads(json.dumps(detector.detect(TEXT).to_dict()))
    found.click("#types [value=Arrest]")
    [row] = csv.DictReader(download(found, "CSV"))
    assert (row["type"], row["sentence"]) == ("Arrest", ARREST)


def test_a_chosen_table_with_another_column_and_a_bad_row(page):
    content = f"Id;Story\r\n<i>;{ATTACK}\r\n2;a;b\r\n".encode("utf-16")
    page.set_input_files("#file", {"name": "<b>.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.locator("#problem")).to_contain_text('with "Text column"')
    page.fill("#column", "story")
    page.press("#column", "Enter")
    expect(shown(page)).to_have_text(["Attack"])
    expect(page.locator("#results .problem")).to_contain_text("<b>.csv:3: more cells")


def test_dropped_files(page):
    def drop(name, text):
        script = """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }"""
        transfer = page.evaluate_handle(script, [name, text])
        page.dispatch_event("body", "drop", {"dataTransfer": transfer})

    drop("a.jsonl", "\n".join(json.dumps({"text": ATTACK}) for _ in range(60)))
    expect(page.locator("#heading")).to_have_text("60 events in 60 documents")
    page.click("#next")
    expect(shown(page)).to_have_count(10)
    drop("empty.txt", "")
    expect(page.locator("#heading")).to_have_text("0 events in 1 document")
    drop("a.rtf", "%PDF")
    expect(page.locator("#problem")).to_contain_text("the page reads .txt")
    drop("large.txt", "a " * 1_100_000)
    expect(page.locator("#problem")).to_contain_text("2,000,000 characters")


def test_the_keyboard_alone(page):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    expect(page.locator("#text")).to_be_focused()
    page.keyboard.insert_text(ATTACK)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#heading")).to_be_focused()
    tab_to(".el-sentence")
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_be_focused()
    expect(page.locator("[name=hide]").first).to_be_visible()
    tab_to("[name=hide]")
    page.keyboard.press("Space")
    expect(page.locator("#score")).to_contain_text("→")
    expect(page.locator("[name=hide]").first).to_be_focused()
    for key in ("Escape", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#question")).to_have_text("Why not “Rebels”?")


def test_a_narrow_screen(page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.click("#example")
    page.click("#events mark >> nth=0")
    expect(page.locator("#score")).to_contain_text(".")
    expect(page.locator("#score")).to_be_in_viewport()
    widths = "[document.documentElement, element('inspector')].map(e => e.scrollWidth)"
    assert max(page.evaluate(widths)) <= 340
    page.click("#close")
    expect(page.locator("#inspector")).to_be_hidden()


def test_it_asks_for_the_token(page):
    with serving("--token", "secret") as (url, _):
        page.goto(url)
        page.click("#example")
        expect(page.locator("#token")).to_be_focused()
        page.keyboard.type("secret\n")
        page.click("#events mark >> nth=0")
        expect(page.locator("#answer .el-event:not(#neurons) summary")).to_be_visible()
    page.click("#find")
    expect(page.locator("#problem")).to_contain_text("does not answer")
