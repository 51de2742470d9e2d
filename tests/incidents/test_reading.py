"""Kinds of wrong row and wrong cell that real news gave, on sentences of our own."""

import re

import pytest

import eventlens
from eventlens import Argument, Document, Event


@pytest.fixture(scope="module")
def rows(detector):
    def of(*texts, schema=None, **options):
        own = eventlens.load(schema=schema) if schema else detector
        return list(own.incidents([{"text": t, "date": "2020-06-10"} for t in texts], **options))

    return of


@pytest.mark.parametrize(
    ("type", "text", "is_row"),
    [
        ("Arrest", "A court in Lima issued an *arrest* warrant on Monday.", False),
        ("Arrest", "The *arrest* took place in Lima on Monday.", True),
        ("Bodily_harm", "On Monday Dana *Burns* moved to Lima.", False),
        ("Catastrophe", "On Monday *Hurricane* Dana reached Lima.", True),
        ("Destroying", "The tax *destroyed* [their confidence] on Monday.", False),
        ("Destroying", "The mob *destroyed* [their car] on Monday.", True),
        ("Use_firearm", "[The clerk] was *fired* on Monday in Lima.", False),
        ("Use_firearm", "Two shots were *fired* on Monday in Lima.", True),
        ("Conquering", "He *took* [his stepfather's name] in 1990.", False),
        ("Conquering", "He *took* [the town] in 1990.", True),
    ],
)
def test_a_trigger_that_tells_of_no_happening_makes_no_row(detector, type, text, is_row):
    def span(pattern):
        words = re.search(pattern, text)
        start = words and plain.index(words[1])
        return words and {"start": start, "end": start + len(words[1])}

    def count(**options):
        arguments = (Argument(role="Target", slot="target", **target),) if target else ()
        event = Event(type=type, score=0.9, arguments=arguments, **span(r"\*(.*)\*"))
        document = Document(plain, "x", (event,), extra={"date": "2020-06-10"})
        return len(detector.incidents([document], stored=True, **options))

    plain = re.sub(r"[*\[\]]", "", text)
    target = span(r"\[(.*)\]")
    assert (count(), count(vague=True)) == (is_row, 1)


@pytest.mark.parametrize(
    ("text", "actor", "target"),
    [
        ("A bomb kills eight and injures five others in Lima.", (), ()),
        ("Gunmen attacked a hotel and a shop in Lima on Monday.", ("Gunmen",), ("hotel", "shop")),
        ("Gunmen killed Ana Ruiz and a driver.", ("Gunmen",), ("Ana Ruiz", "driver")),
        (
            "Rebels destroyed a bank, a school, a church, a bridge and a clinic.",
            ("Rebels",),
            ("bank", "school", "church", "bridge", "clinic"),
        ),
        ("A bomb killed 15 and injured at least 54 in Lima.", (), ()),
        ("Three blasts in the airport and a metro station killed 34 people.", (), ("34 people",)),
        ("Gunmen killed Ana Ruiz, a lawyer and member of parliament.", ("Gunmen",), ("Ana Ruiz",)),
        ("A mayor's wife, Ana Ruiz, was shot to death in Lima on Monday.", (), ("Ana Ruiz",)),
        (
            "Pedro Ruiz shot two clerks in Lima. Police then shot Pedro Ruiz.",
            ("Pedro Ruiz",),
            ("two clerks",),
        ),
        (
            "A bomb destroyed a bank. The Zarate Brigade is thought to be behind the attack.",
            ("Zarate Brigade",),
            ("bank",),
        ),
    ],
)
def test_participants(rows, text, actor, target):
    row = rows(text)[0]
    assert (row.actor, row.target) == (actor, target)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("A bomb killed 20 people, fifteen civilians and five soldiers.", {"killed": 20}),
        ("A raid in Lima left seven rebels and one officer dead.", {"killed": 8}),
        ("A bomb killed 18 people. Six of the dead were from Oman.", {"killed": 18}),
        ("Deputy Pedro Ruiz, 35, was killed in Lima on Monday.", {}),
    ],
)
def test_counts(rows, text, counts):
    [row] = rows(text)
    assert (row.counts, row.disputed) == (counts, {})


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("A jury on Tuesday watched a video of the moment when a mother was shot in Lima.", None),
        ("Gunmen shot a judge a few minutes ago.", "2020-06-10"),
        ("Gunmen killed Pedro Ruiz. Ruiz was elected in 1994.", None),
    ],
)
def test_dates(rows, text, date):
    assert {row.date for row in rows(text, type=["Use_firearm", "Killing"])} == {date}


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Rebels attacked a prison in Guyana's capital Georgetown.", "Georgetown"),
        ("Rebels killed 40 people while talks went on in Moscow.", None),
        ("Jacques Chirac was arrested. Police said nothing in Chirac's defence.", None),
    ],
)
def test_places(rows, text, place):
    assert (rows(text)[0].place and rows(text)[0].place.name) == place


def test_a_row_holds_what_its_sources_agree_on(rows):
    report = "Gunmen attacked the Kestrel Hotel in Huancayo on Monday, killing {} guests."
    odd = report.format(7).replace(" in Huancayo", " and a shop in Huancayo")
    assert "shop" in rows(odd)[0].target
    [row] = rows(*(report.format(n) for n in (7, 7, 8, 7000)), odd)
    assert (row.counts, row.disputed) == ({"killed": 8}, {"killed": (7, 8, 7000)})
    assert row.target == ("Kestrel Hotel", "7 guests")


def test_a_stray_date_does_not_split_a_story(rows):
    story = (
        "Anton Lacal shot three colleagues at the Gordon accounting firm in Huancayo{}. The "
        "receptionist Madeline Kafour died, and detectives seized a shotgun after a highway chase."
    )
    stray = story.format("") + " The incident took place on Friday."
    [row] = rows(
        story.format(" on Monday"), story.format(" on Monday") + " ", stray, type="Use_firearm"
    )
    assert (row.date, len(row.sources)) == ("2020-06-08", 3)


def test_ready_schemas_keep_other_causes_of_death_apart(rows):
    texts = (
        "A bus crashed in Lima, killing 12 people.",
        "Gunmen attacked a bar in Cusco, killing 12.",
    )
    for schema, expected in [
        ("conflict", {"Lima": "Accident", "Cusco": "Armed_attack"}),
        ("disaster", {"Lima": "Crash", "Cusco": "Violence"}),
    ]:
        assert {row.place.name: row.type for row in rows(*texts, schema=schema)} == expected
