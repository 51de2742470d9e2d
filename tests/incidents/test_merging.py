import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eventlens
from benchmarks.incidents.coreference import conll
from eventlens import Argument, Document, Event
from tests.incidents.news import AMBUSH, CORPUS

PIECES = [
    *[
        "the",
        "a",
        "of",
        "and",
        ",",
        ".",
        "(",
        ")",
        "'",
        '"',
        "he",
        "they",
        "12",
        "two",
        "dead",
        "May",
        "yesterday",
        "in",
        "by",
        "US",
        "NLF",
        "(NLF)",
        "İ",
        "ß",
    ],
    "Lima",
    "\r\n",
    "**",
]


def dated(*texts, date="2020-06-10"):
    return [{"text": text, "date": date} for text in texts]


@pytest.mark.parametrize("schema", [None, "conflict"])
def test_an_attack_its_deaths_and_five_reports_are_one_row(schema):
    [row] = eventlens.load(schema=schema).incidents(CORPUS[: len(AMBUSH)])
    assert (row.type, row.date) == ("Armed_attack" if schema else "Attack", "1989-05-04")
    assert (row.place.name, row.place.country) == ("Huancayo", "PE")
    assert row.actor == ("Northern Liberation Front",)
    assert (row.counts, row.disputed) == ({"killed": 4, "injured": 5}, {"killed": (3, 4)})
    assert len(row.sources) == len(AMBUSH)


@pytest.mark.parametrize(
    "text",
    [
        "Rebels attacked a bank in Lima. Gunmen attacked a bank in Cusco.",
        "Rebels attacked the port on Monday. They attacked the port on Tuesday.",
        "Rebels attacked a bank. In a separate attack, gunmen killed two guards.",
        "Gunmen killed Dana Orlova. Gunmen killed Pedro Ruiz.",
        "Police arrested Dana Orlova. Police arrested Pedro Ruiz.",
    ],
)
def test_two_incidents_in_one_article_are_two(detector, text):
    assert len(detector.incidents(dated(text))) == 2


def test_like_reports_of_other_days_or_towns_are_not_merged(detector):
    text = "A car bomb killed {} people at a market in {} today."
    records = [
        *dated(text.format(9, "Baghdad"), text.format(9, "Basra")),
        *dated(text.format(14, "Baghdad"), date="2020-06-11"),
    ]
    assert len(detector.incidents(records)) == 3


def test_what_was_denied_or_threatened_is_never_merged_into_a_fact(detector):
    fact = "Rebels attacked the port of Callao on Monday."
    others = (
        "The army denied that rebels attacked the port of Callao.",
        "Rebels threatened to attack the port of Callao.",
    )
    for records in (dated(fact, *others), dated(" ".join([fact, *others]))):
        rows = detector.incidents(records, type="Attack")
        assert [len(row.mentions) for row in rows if row.happened > 0.5] == [1]
        assert sum(len(row.mentions) for row in rows if row.happened < 0.5) == 2


def test_the_order_of_the_input_does_not_change_the_rows(detector):
    expected = list(detector.incidents(CORPUS))
    for seed in range(5):
        assert list(detector.incidents(random.Random(seed).sample(CORPUS, len(CORPUS)))) == expected


def assert_evidence_holds(rows, texts):
    for row in rows:
        filled = {"date": row.date, "place": row.place, "actor": row.actor, "target": row.target}
        assert set(row.evidence) == {name for name, value in filled.items() if value} | set(
            row.counts
        )
        for span in (*row.mentions, *(item for items in row.evidence.values() for item in items)):
            assert texts[span.document][span.start : span.end] == span.text
            assert 0 <= span.within[0] <= span.within[1] <= len(span.sentence)


def test_every_filled_cell_has_evidence_in_the_text_as_given(detector):
    messy = [
        r | {"text": "🔥 > " + r["text"].replace(" a ", "\r\na ").replace("police", "**police**")}
        for r in CORPUS
    ]
    rows = detector.incidents(messy)
    assert len(rows) >= 4
    assert_evidence_holds(rows, {record["id"]: record["text"] for record in messy})


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map(" ".join))
def test_any_text_and_spans_give_rows_with_true_offsets(detector, text):
    text = f"{text} He killed 3 in Lima on 4 May {text}."
    draw = random.Random(len(text))

    def span():
        start = draw.randrange(len(text))
        return {"start": start, "end": draw.randint(start + 1, min(len(text), start + 30))}

    events = [
        Event(
            type=name,
            **span(),
            arguments=tuple(
                Argument(role=r, **span()) for r in ("Actor", "Target", "Time", "Place")
            ),
        )
        for name in ("Attack", "Killing", "Other")
    ]
    document = Document(text, "x", tuple(events), extra={"date": "2020-06-10"})
    assert_evidence_holds(detector.incidents([document], stored=True, vague=True), {"x": text})


def test_vague_mentions_are_counted_and_can_be_kept(detector):
    texts = ["The weather was fine. Such attacks are common."]
    table = detector.incidents(texts)
    assert (len(table), len(detector.incidents(texts, vague=True))) == (0, 1)
    assert "--vague" in table.notes[0]


def test_minor_types_need_to_be_named(detector):
    texts = ["The minister visited Lima on Monday."]
    assert len(detector.incidents(texts)) == 0
    assert [row.place.name for row in detector.incidents(texts, type="Traveling")] == ["Lima"]


def test_the_coreference_scores_on_a_worked_example():
    gold = dict(zip("abcdefg", "1112222", strict=True))
    assert conll(gold, gold) == [100] * 4
    muc, cubed, ceaf, _ = conll(gold, dict(zip("abcdefg", "1122333", strict=True)))
    assert muc == pytest.approx(200 * (3 / 5) * (3 / 4) / (3 / 5 + 3 / 4))
    recall, precision = (5 / 3 + 10 / 4) / 7, 6 / 7
    assert cubed == pytest.approx(200 * recall * precision / (recall + precision))
    assert ceaf == pytest.approx(200 * (4 / 5 + 6 / 7) / 5)
