"""Phrases, label counts, and the reasons for `happened` and for roles, with the built-in model."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventlens import Document, Event
from eventlens.model.label_counts import added, count_labels
from eventlens.text.phrases import phrases
from tests.samples import NEWS, event_at


def cut(text, cuts=(), verbs=()):
    found = list(re.finditer(r"\w+|\S", text))
    joined = [word.start() > 0 and text[word.start() - 1] != " " for word in found]
    spans = phrases([word[0].lower() for word in found], joined, cuts, verbs)
    return [text[found[span[0]].start() : found[span[-1]].end()] for span in spans]


def test_a_phrase_is_content_words_with_their_function_words():
    assert cut("The U.S.-led force, which didn't wait, hit a depot in the north.", verbs=[15]) == [
        "The U.S.-led force",
        "which didn't wait",
        "hit",
        "a depot",
        "in the north",
    ]


@given(st.lists(st.sampled_from(["the", "of", "war", ",", "-", "not"])), st.randoms())
def test_phrases_hold_each_word_once_and_cross_no_cut(words, random):
    joined = [random.random() < 0.3 for _ in words]
    cuts = {n for n in range(len(words)) if random.random() < 0.2}
    found = phrases(words, joined, cuts)
    held = [n for phrase in found for n in phrase]
    assert held == sorted(set(held))
    assert set(held) >= {n for n, word in enumerate(words) if word.isalpha()}
    assert not any(n in cuts for phrase in found for n in phrase[1:])


def test_no_flip_or_phrase_is_only_articles_or_punctuation(detector):
    documents = detector.explain_all([*NEWS, "Troops took the town."])
    reasons = [event.explanation for document in documents for event in document.events]
    hidden = [span.text for reason in reasons if reason.flip for span in reason.flip.hidden]
    assert "the town" in hidden
    for text in (*hidden, *(phrase.text for reason in reasons for phrase in reason.phrases)):
        assert set(re.findall(r"\w+", text.lower())) - {"a", "an", "the"}


@pytest.mark.parametrize(
    ("text", "trigger", "cue"),
    [
        ("The ministry on Monday denied Norland attacked the port.", "attacked", "denied"),
        ("Police have not arrested the driver.", "arrested", "not"),
        ("Police didn't arrest the driver.", "arrest", "didn't"),
        ("The army will attack the town next week.", "attack", "will"),
        ("> The police never\n> arrested the driver.", "arrested", "never"),
    ],
)
def test_the_cue_is_the_first_reason_and_removing_it_gives_that_score(detector, text, trigger, cue):
    event = event_at(detector.explain(text), trigger)
    first = event.explanation.happened.cues[0]
    assert (first.text, text[first.start : first.end], first.removed) == (cue, cue, True)
    assert f'removing "{cue}" raises it' in event.explanation.happened.summary
    after = event_at(detector.detect(text[: first.start] + text[first.end :]), trigger)
    assert after.happened == pytest.approx(first.score, abs=0.001) != event.happened


def test_each_role_has_a_reason_that_hiding_bears_out(detector):
    checked = 0
    for document in detector.explain_all(NEWS):
        for event in document.events:
            reasons = event.explanation.roles
            assert [(r.role, r.text) for r in reasons] == [
                (a.role, a.text) for a in event.arguments
            ]
            for reason, cue in ((r, cue) for r in reasons for cue in r.cues):
                found = detector.detect(document.text, hide=[(cue.start, cue.end)]).events
                for same in (e for e in found if (e.id, e.type) == (event.id, event.type)):
                    there = [
                        a for a in same.arguments if a.start < reason.end and reason.start < a.end
                    ]
                    score = max((a.score for a in there if a.role == reason.role), default=0)
                    assert score == pytest.approx(cue.score, abs=0.001)
                    assert cue.becomes is None or cue.becomes in [a.role for a in there]
                    checked += 1
    assert checked > 10


def test_the_passive_is_the_reason_for_its_agent(cli):
    table = cli("explain", "-t", "Norland was attacked by Sudria.", "--to", "csv").out
    assert '"by Sudria" is the Assailant' in table.replace('""', '"')
    assert 'hiding "by"' in table.replace('""', '"')


def test_labels_are_counted_by_their_words():
    shut = Event(type="Close", start=3, end=13)
    documents = [
        Document("It Shut  down. Shut down!", events=(shut,)),
        Document("It shut  down, shut down.", events=(shut,), labelled=False),
        Document("Shut up."),
    ]
    counts = count_labels(documents)
    assert counts == {"shut down": {"Close": 2, "": 1}}
    earlier = {"shut down": {"Close": 1, "Gone": 5}, "left": {"Gone": 1, "": 2}}
    assert added(counts, earlier, ["Close"]) == {"shut down": Counter({"Close": 3, "": 1})}


def test_a_trigger_that_decides_shows_its_labels(detector):
    [event] = detector.explain("Rebels attacked the port.").events
    commonest = event.explanation.training[0]
    assert (commonest.type, commonest.count > 100) == ("Attack", True)
    assert f"it is Attack {commonest.count} times" in event.explanation.summary
