"""The HTML report and the notebook view, in Chromium."""

import pytest
from playwright.sync_api import expect

import eventlens
from eventlens import Argument, Document, Event
from eventlens.views import report
from eventlens.views.participants import participants
from tests.samples import BEATEN, NEWS, SCRIPT


@pytest.fixture
def show(open_page, tmp_path):
    def open_report(documents):
        eventlens.write(documents, tmp_path / "report.html")
        return open_page(tmp_path / "report.html")

    return open_report


def test_emoji_do_not_shift_the_marks(show, detector):
    page = show(
        detector.explain_all(
            ["🔥🔥 Depot exploded.", "👨‍👩‍👧 𝒜 day later, rebels attacked the port."]
        )
    )
    assert page.locator("#events mark").all_inner_texts() == ["exploded", "attacked"]
    expect(page.locator("#events [data-role=Victim]").last).to_have_text("the port")
    expect(page.locator(".el-sentence").first).to_have_text("🔥🔥 Depot exploded.")


def test_markup_stays_text(show, detector):
    text = f"Rebels attacked {SCRIPT}"
    by_hand = Event(
        type=SCRIPT,
        start=0,
        end=9,
        arguments=(Argument(role=SCRIPT, start=9, end=30, text=SCRIPT[:30]),),
    )
    page = show(
        [detector.explain({"id": SCRIPT, "text": text}), Document(SCRIPT, events=(by_hand,))]
    )
    assert page.evaluate("window.ran") is None
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    expect(page.locator(".el-sentence").first).to_have_text(text)


def test_each_event_has_its_reason(show, detector):
    documents = list(detector.explain_all(NEWS))
    page = show(documents)
    summaries = [event.explanation.summary for d in documents for event in d.events]
    assert page.locator("summary").all_inner_texts() == summaries
    page.locator("summary").first.press("Enter")
    expect(page.locator(".el-parts").first).to_contain_text("trigger alone")
    expect(page.locator(".el-parts").first).to_be_visible()


def test_5000_events_are_counted_filtered_and_paged(show, detector):
    attack, arrest = detector.explain_all(
        ["Rebels attacked the port.", "Police never arrested the rebels."]
    )
    page = show([attack] * 4940 + [arrest] * 60)
    shown = page.locator("#shown")
    expect(shown).to_have_text("1–50 of 5,000")
    assert page.locator("article:not([hidden])").count() == 50
    expect(page.locator("#participants button").first).to_have_text("rebels 5,000")

    page.locator("#types button[value=Arrest]").click()
    page.locator("#next").click()
    expect(shown).to_have_text("51–60 of 60")
    page.fill("#who", "port")
    expect(shown).to_have_text("No event matches.")
    page.locator("#clear").click()
    page.locator("#happened").select_option("yes")
    expect(shown).to_have_text("1–50 of 4,940")
    page.locator("#clear").click()
    page.locator("#search").fill("POLICE")
    expect(shown).to_have_text("1–50 of 60")


def test_a_narrow_screen_needs_no_sideways_scrolling(show, detector):
    page = show(detector.explain_all([*NEWS, "Rebels attacked " + "x" * 300]))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_records_draw_themselves_in_a_notebook(show, detector):
    page, document = show([]), detector.explain(f"{BEATEN[:-1]} {SCRIPT}")
    for record in (document, document.events[0].explanation):
        page.goto("about:blank")
        page.set_content(record._repr_html_())
        expect(page.locator("mark").first).to_have_text("beaten")
        expect(page.locator("[data-role=Victim]").first).to_have_text("The driver")
        expect(page.locator(".el-parts").first).to_be_visible()
        assert page.locator("script, img").count() == 0


def test_too_many_events_are_refused(tmp_path, monkeypatch, detector):
    monkeypatch.setattr(report, "MAX_EVENTS", 3)
    with pytest.raises(eventlens.UsageError, match="csv"):
        eventlens.write(detector.pipe(NEWS), tmp_path / "report.html")


def test_participants():
    said = [
        ("Agent", "by the  Rebels"),
        ("Victim", "him"),
        ("Time", "Monday"),
        ("Donor", "the US"),
        ("Owner", "Spain’s"),
    ]
    event = Event(
        type="T",
        start=0,
        end=1,
        arguments=tuple(Argument(role=r, start=2, end=3, text=t) for r, t in said),
    )
    assert participants(event) == ["rebels", "us", "spain"]


def with_event(name, text, type, who):
    start = text.index(who)
    argument = Argument(role="Victim", start=start, end=start + len(who), text=who)
    return Document(text, name, (Event(type=type, start=0, end=5, arguments=(argument,)),))


WRAPPED = "Acme\r\nCorp, the maker of very large and heavy anvils"
ACME = [
    with_event("files/one.txt", "Raids hit Acme Corp. on Monday.", "Attack", "Acme Corp."),
    with_event(
        "two",
        f"Raids by rebels in Zürich last night hit the offices of {WRAPPED}.",
        "Attack",
        WRAPPED,
    ),
    with_event("three", "Suits by Acme\u00a0 Corp name Dana O’Brien.", "Attack", "Acme\u00a0 Corp"),
    with_event("four", "Later police held him.", "Arrest", "police"),
]


@pytest.mark.parametrize(
    ("box", "words", "count"),
    [
        ("search", "Acme Corp", 3),
        ("search", "o'brien", 1),
        ("search", "zurich", 1),
        ("search", "one.txt", 1),
        ("search", "anvils rebels", 1),
        ("who", "acme", 3),
    ],
)
def test_a_search_finds_words_however_they_were_typed(show, box, words, count):
    page = show(ACME)
    page.fill(f"#{box}", words)
    expect(page.locator("#shown")).to_have_text(f"1–{count} of {count}")


def test_counts_follow_the_filters_and_back_restores_them(show):
    page = show(ACME)
    acme = page.locator('#participants [value="acme corp"]')
    expect(acme).to_have_text("acme corp 3")
    page.click("#types [value=Arrest]")
    expect(acme).to_be_hidden()
    expect(page.locator("#participants [value=police]")).to_have_text("police 1")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#types [value=Arrest]")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#shown")).to_have_text("1–1 of 1")
    page.go_back()
    expect(page.locator("#shown")).to_have_text("1–4 of 4")
    assert page.locator("#shown").bounding_box()["y"] < page.locator("#events").bounding_box()["y"]


def test_a_file_that_was_not_read_is_listed(cli, open_page, tmp_path):
    (folder := tmp_path / "news").mkdir()
    (folder / "good.txt").write_text(BEATEN)
    (folder / "bad.pdf").write_text("no")
    assert cli("detect", folder, "-o", tmp_path / "r.html").status == 1
    expect(open_page(tmp_path / "r.html").locator(".problem")).to_contain_text("bad.pdf")


def test_a_print_has_every_event_and_its_reason(show, detector, tmp_path):
    page = show(
        detector.explain_all({"id": n, "text": f"Rebels attacked port{n}x."} for n in range(70))
    )
    page.pdf(path=tmp_path / "printed.pdf")
    [printed] = eventlens.read(tmp_path / "printed.pdf")
    assert all(f"port{n}x" in printed.text for n in range(70))
    assert printed.text.count("Rivals") >= 70
    expect(page.locator("#shown")).to_have_text("1–50 of 70")
