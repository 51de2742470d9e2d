"""`diagnose`, on a toy language in which it is known which types need their context."""

import contextlib
import io
import json
import random
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import msgspec
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import eventlens
from eventlens import Argument, Document, Event, Settings
from eventlens.analysis import intervals
from eventlens.analysis.diagnosis import wordnet
from eventlens.analysis.diagnosis.findings import ArgumentMistakes, Mistakes
from eventlens.analysis.diagnosis.mistakes import MistakeCounter
from eventlens.api.studies import write_view
from tests.samples import SCRIPT

BY_TRIGGER = {"opened": "Open", "shut": "Close", "liked": "Like"}
BY_CONTEXT = {"plant": "Grow", "mine": "Dig", "school": SCRIPT}  # The objects of "down".
FILLERS = ["the", "a", "old", "big", "today", "never"]


def documents(count, seed):
    """A third of Dig is labelled Grow, so those two are confused."""
    rng = random.Random(seed)
    for _ in range(count):
        verb, thing = rng.choice([*BY_TRIGGER, "down", "down", "down"]), rng.choice([*BY_CONTEXT])
        name = BY_TRIGGER.get(verb) or BY_CONTEXT[thing]
        name = rng.choice(["Dig", "Dig", "Grow"]) if name == "Dig" else name
        lead = "🔥 " + " ".join(rng.choices(FILLERS, k=rng.randint(2, 4))) + " "
        text = f"{lead}{verb} {' '.join(rng.choices(FILLERS, k=2))} {thing}"
        yield Document(text, events=(Event(type=name, start=len(lead), end=len(lead + verb)),))


@pytest.fixture(scope="module")
def files(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("diagnose")
    eventlens.write(documents(600, 0), folder / "train.jsonl")
    eventlens.write(documents(300, 1), folder / "test.jsonl")
    settings = Settings(
        encoder=encoder, epochs=10, batch_pieces=128, learning_rate=2e-3, device="cpu"
    )
    eventlens.train(folder / "train.jsonl", folder / "model", settings=settings)
    return folder


@pytest.fixture(scope="module")
def diagnosis(files):
    """On the processor: a GPU gives another toy model, in which the two groups can tie."""
    detector = eventlens.load(files / "model")
    test = eventlens.read(files / "test.jsonl", labels=True)
    return detector.diagnose(documents(600, 0), test, epochs=6, device="cpu")


def test_it_tells_the_types_that_need_context(diagnosis):
    sides = {name: own.dependence for name, own in diagnosis.types.items()}
    assert sides == dict.fromkeys(BY_TRIGGER.values(), "trigger") | dict.fromkeys(
        BY_CONTEXT.values(), "context"
    )
    for own in diagnosis.types.values():
        low, high = own.saliency_interval
        assert low < own.saliency < high
        assert own.variety == 1 / own.count
        assert 0 < own.attention < 1
    by_trigger, by_context = diagnosis.groups["trigger"], diagnosis.groups["context"]
    assert by_trigger.hits[1] == 100
    assert by_trigger.hits[1] > by_context.hits[1]
    assert by_trigger.masked_recall < by_trigger.classifier_recall - 50


def test_it_finds_the_planted_confusion_and_says_so_first(diagnosis, files):
    assert diagnosis.types["Dig"].confusions[0].type == "Grow"
    assert diagnosis.advice[0].types == ("Dig", "Grow")
    scores = eventlens.load(files / "model").evaluate(documents(300, 1))
    assert {n: t.f1 for n, t in diagnosis.types.items()} == {
        n: t.f1 for n, t in scores.types.items()
    }


def test_the_command_reuses_all_of_it(cli, files, diagnosis, monkeypatch):
    for slow in ("study.train_network", "gradients._attribute"):
        monkeypatch.setattr(f"eventlens.saliency_ed.attribution.{slow}", None)
    monkeypatch.setattr("eventlens.model.tagger.SingleTagger.tag", None)
    command = ["diagnose", files / "train.jsonl", "--test", files / "test.jsonl", "--epochs", 6]
    [printed] = cli(*command, "--model", files / "model", "--json").records
    assert printed == diagnosis.to_dict()
    assert printed["correlations"].keys() == {"saliency", "count", "variety", "attention"}
    shown = cli(*command, "--model", files / "model").out
    assert "What to do next" in shown
    assert f"{diagnosis.types['Open'].saliency:.2f} (" in shown
    assert cli(*command, "--model", files / "model", "-o", files / "d.json").status == 0
    assert json.loads((files / "d.json").read_text()) == printed


def test_it_says_what_it_cannot_measure(files, open_page):
    def only(names, documents):
        return [d for d in documents if d.events[0].type in names]

    train = only({"Open", "Close"}, documents(100, 0)) + only({"Like"}, documents(50, 0))[:1]
    test = only({"Open", "Like", "Dig"}, documents(100, 1))
    found = eventlens.load(files / "model").diagnose(train, test, epochs=2)
    notes = "\n".join(found.notes)
    assert (found.types["Close"].f1, found.types["Dig"].saliency) == (None, None)
    assert found.types["Like"].saliency_interval is None
    assert (
        set(found.correlations.values()) == {t.dependence for t in found.types.values()} == {None}
    )
    for words in ("no event of them: Close", "single sentence: Like", "of them: Dig", "No corr"):
        assert words in notes
    assert not any("correlation" in advice.reason for advice in found.advice)
    eventlens.write_study(found, files / "few.html")
    expect(open_page(files / "few.html").locator("#notes")).to_contain_text("single sentence")


def test_wrong_use(cli, files):
    command = ["diagnose", files / "train.jsonl", "--test", files / "test.jsonl"]
    cli(*command).assert_error(1, "none of the training data's types", "--model")
    cli(*command, "-o", files / "report.csv").assert_error(2, ".html")
    cli(*command, "--sample", 0).assert_error(2, "sample")


def test_the_report(diagnosis, files, open_page):
    eventlens.write_study(diagnosis, files / "report.html")
    page = open_page(files / "report.html")
    expect(page.locator("h2").first).to_have_text("What to do next")
    expect(page.locator("#saliency .mark")).to_have_count(6)
    assert page.evaluate("window.ran") is None
    names = page.locator(".data tbody th")
    assert SCRIPT in names.all_inner_texts()
    page.get_by_role("button", name="Saliency").click()
    assert names.all_inner_texts() == sorted(
        diagnosis.types, key=lambda n: round(diagnosis.types[n].saliency, 2)
    )
    page.get_by_label("Find a type").fill("ope")
    expect(page.locator("details:visible")).to_have_count(1)
    page.locator(".advice").get_by_role("link", name="Dig").first.click()
    dig = page.locator("details[open]")
    expect(dig).to_contain_text("Confused with Grow")
    assert dig.locator(".trigger").all_inner_texts() == ["down"] * 3
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_print_has_every_row_and_column(diagnosis, open_page, tmp_path):
    many = {f"Type{n}x": diagnosis.types["Dig"] for n in range(150)}
    study = msgspec.structs.replace(diagnosis, types={**diagnosis.types, **many})
    eventlens.write_study(study, tmp_path / "many.html")
    page = open_page(tmp_path / "many.html")
    page.set_viewport_size({"width": 680, "height": 900})  # A4, within its margins.
    page.emulate_media(media="print")
    hidden = "(box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
    assert page.locator(".scroll", has_text="Type149x").first.evaluate(hidden) == [0, 0]
    page.pdf(path=tmp_path / "many.pdf")
    [printed] = eventlens.read(tmp_path / "many.pdf")
    assert all(name in printed.text for name in many)


def test_a_terminal_gets_no_control_code(diagnosis):
    types = {f"\x1b[2J[red]{name}": own for name, own in diagnosis.types.items()}
    write_view(msgspec.structs.replace(diagnosis, types=types), shown := io.StringIO(), html=False)
    assert "\x1b" not in shown.getvalue()
    assert "[red]Open" in shown.getvalue()


def test_each_cause_of_a_mistake():
    text = "aa bb cc dd ee ff"

    def document(*events):
        return Document(text, events=tuple(Event(type=t, start=a, end=b) for t, a, b in events))

    counter = MistakeCounter({"T": {"dd"}})
    counter.add(
        document(("T", 0, 2), ("T", 3, 8), ("T", 9, 11), ("T", 12, 14)),
        document(("U", 0, 2), ("T", 6, 8), ("T", 15, 17)),
    )
    assert counter.mistakes("T") == Mistakes(1, 2, 1, 1, 1)
    assert [(c.type, c.taken_for_it, c.taken_from_it) for c in counter.confusions("U")] == [
        ("T", 0, 1)
    ]
    assert (counter.words("T", missed=True), counter.words("T", missed=False)) == (
        ("dd", "ee"),
        ("ff",),
    )


EVENTS = st.lists(
    st.builds(
        lambda name, start, size: Event(type=name, start=start, end=start + size),
        st.sampled_from("TU"),
        st.integers(0, 8),
        st.integers(1, 3),
    ),
    max_size=6,
)


@given(EVENTS, EVENTS)
def test_causes_add_up_to_the_scores_mistakes(gold, predicted):
    pair, counter = (
        [Document(". " * 6, events=tuple(e)) for e in (gold, predicted)],
        MistakeCounter({}),
    )
    counter.add(*pair)
    for name, score in eventlens.evaluate(pair[:1], pair[1:]).types.items():
        assert counter.mistakes(name).total == score.gold + score.predicted - 2 * score.correct


def test_spearman_agrees_with_scipy():
    rng = random.Random(0)
    pairs = [(x, x + rng.randint(0, 9)) for x in rng.choices(range(10), k=40)]
    rho = intervals.spearman(pairs)
    assert rho.value == pytest.approx(scipy.stats.spearmanr(pairs).statistic)
    assert rho.interval[0] < rho.value < rho.interval[1]
    assert (intervals.spearman(pairs[:4]), intervals.spearman([(1, n) for n in range(9)])) == (
        None,
        None,
    )


def test_partial_correlation_agrees_with_its_formula():
    rng = random.Random(0)
    rows = [(z + rng.randint(0, 9), z + rng.randint(0, 9), z) for z in rng.choices(range(30), k=80)]
    (_, xy, xz), (_, _, yz), _ = scipy.stats.spearmanr(rows).statistic
    rho = intervals.spearman(rows)
    assert rho.value == pytest.approx((xy - xz * yz) / ((1 - xz**2) * (1 - yz**2)) ** 0.5)
    assert (xy > 0.8, rho.sign) == (True, 0)


def test_five_types_in_a_row_prove_nothing():
    assert intervals.spearman([(n, n) for n in range(5)]) == intervals.Estimate(1.0)


def test_quick_needs_no_pytorch_and_shows_the_failures(files, diagnosis, open_page):
    code = (
        "import sys; sys.modules['torch'] = sys.modules['scipy'] = None; "
        "from eventlens.cli import main; main()"
    )
    data = [files / "train.jsonl", "--test", files / "test.jsonl", "--model", files / "model"]
    command = [sys.executable, "-c", code, "diagnose", *data, "--quick"]
    quick = json.loads(subprocess.check_output([*command, "--json", "-o", files / "quick.html"]))
    dig, texts = quick["types"]["Dig"], {(d.text, d.events[0].type) for d in documents(300, 1)}
    assert (dig["saliency"], dig["f1"]) == (None, round(diagnosis.types["Dig"].f1, 3))
    assert dig["failures"]
    for failure in dig["failures"]:
        sentence = failure["before"] + failure["text"] + failure["after"]
        labelled, predicted = failure["labelled"], failure["predicted"]
        assert labelled is None or (sentence, labelled) in texts
        assert labelled != predicted
        assert "Dig" in (labelled, predicted)
    page = open_page(files / "quick.html")
    expect(page.locator("[data-name=Dig] .failure")).to_have_count(len(dig["failures"]))
    assert b"Some mistakes of" in subprocess.check_output(command)


def test_the_count_of_rare_types_is_that_of_the_table(files):
    train = [d for d in documents(100, 0) if d.events[0].type != "Like"]
    found = eventlens.load(files / "model").diagnose(train, documents(60, 1), quick=True)
    few = sum(own.test_count < 20 for own in found.types.values())
    assert any(f"{few} of 6 types have under 20" in advice.reason for advice in found.advice)


def test_each_cause_of_a_mistake_in_arguments():
    def document(*spans):
        arguments = tuple(Argument(role=role, start=a, end=b) for role, a, b in spans)
        return Document(
            "go aa bb cc dd ee ff", events=(Event(type="T", start=0, end=2, arguments=arguments),)
        )

    counter = MistakeCounter({}, roles=True)
    counter.add(
        document(("A", 3, 5), ("B", 6, 8), ("C", 9, 14), ("D", 15, 17)),
        document(("A", 3, 5), ("X", 6, 8), ("C", 12, 14), ("E", 18, 20)),
    )
    assert counter.argument_mistakes("T") == ArgumentMistakes(1, 1, 1, 1, 1)
    assert {(f.text, f.labelled, f.predicted) for f in counter.failures("T")} == {
        ("bb", "B", "X"),
        ("cc dd", "C", "C"),
        ("ee", "D", None),
        ("ff", None, "E"),
    }


def test_wordnet_depth_is_a_mean_over_the_triggers_that_it_knows(monkeypatch):
    senses = {"take_place": [2], "war": [6, 1]}
    corpus = SimpleNamespace(
        ensure_loaded=contextlib.nullcontext,
        synsets=lambda w: [SimpleNamespace(min_depth=lambda n=n: n) for n in senses.get(w, [])],
    )
    triggers = {"T": Counter({"take place": 3, "war": 1, "xyz": 9}), "U": Counter(["xyz"])}
    monkeypatch.setitem(sys.modules, "nltk", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "nltk.corpus", SimpleNamespace(wordnet=corpus))
    assert wordnet.depths(triggers) == {"T": 3}
    monkeypatch.setitem(sys.modules, "nltk.corpus", None)
    assert wordnet.depths(triggers) is None
