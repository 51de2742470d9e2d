"""What a schema finds with the built-in model. No sentence here is one of a schema's examples."""

import numpy as np
import pytest

import eventlens
from eventlens.model.types import Grouping
from eventlens.schemas.compiler import Compiler
from eventlens.schemas.schema import read_schema, ready_names
from tests.samples import NEWS

LAYOFF = {
    "definition": "An employer dismisses workers",
    "examples": [
        "[Employer: Norvex] *laid off* [Workers: 300 staff] in May.",
        "The bank will *cut* 900 jobs.",
    ],
    "counterexamples": ["She *laid* the table."],
}
VIOLENCE = ["Attack", "Killing", "Use_firearm"]
MIXED = {"Layoff": LAYOFF, "Arrest": {}, "Violence": {"includes": VIOLENCE}}
TEXT = "The airline laid off 40 pilots on Monday. Police arrested a man who attacked a guard."


@pytest.fixture(scope="module")
def mixed():
    return eventlens.load(schema=MIXED)


def found(detector, text):
    return [(event.type, event.text) for event in detector.detect(text).events]


def test_only_the_schemas_types_are_reported(mixed):
    expected = [("Layoff", "laid off"), ("Arrest", "arrested"), ("Violence", "attacked")]
    assert found(mixed, f"{TEXT} The minister said that prices rose.") == expected


def test_roles_come_from_the_examples_and_have_slots(mixed):
    layoff, arrest, violence = (
        [(a.role, a.slot, a.text) for a in event.arguments] for event in mixed.detect(TEXT).events
    )
    assert layoff == [
        ("Employer", "actor", "The airline"),
        ("Workers", "target", "40 pilots"),
        ("Time", "time", "on Monday"),
    ]
    assert arrest[0] == ("Authorities", "actor", "Police")
    assert violence[-1] == ("Target", "target", "a guard")


def test_a_slot_can_be_given():
    detector = eventlens.load(schema={"Layoff": LAYOFF | {"slots": {"Workers": "none"}}})
    [event] = detector.detect(TEXT).events
    assert [a.slot for a in event.arguments if a.role == "Workers"] == [None]
    assert detector.info.types[0].slot_of("Employer") == "actor"


@pytest.mark.parametrize(
    ("name", "definition", "text", "trigger"),
    [
        (
            "Sabotage",
            "Someone damages a pipeline or a cable on purpose",
            "Divers sabotaged the gas line, the navy said.",
            "sabotaged",
        ),
        (
            "Resignation",
            "A person leaves an office",
            "The mayor resigned after the vote.",
            "resigned",
        ),
        ("Eruption", "A volcano erupts", "Etna erupted and closed the airport.", "erupted"),
    ],
)
def test_a_definition_alone_finds_its_type_and_nothing_else(name, definition, text, trigger):
    detector = eventlens.load(schema={name: {"definition": definition}})
    assert found(detector, f"{text} She bought a house and moved in.") == [(name, trigger)]


def test_examples_add_words_and_counterexamples_take_them_away():
    plain = {"definition": "A company raises money from investors"}
    texts = "The chipmaker floated in London last week.", "The central bank raised its main rate."
    taught = plain | {
        "examples": ["The firm *floated* in New York.", "The brewer will *float* in May."],
        "counterexamples": ["The Fed *raised* interest rates.", "The state *raised* taxes."],
    }
    before, after = (
        [
            detector.explain(text, at=span, flip=False).events[0].score
            for text, span in zip(texts, [(14, 21), (17, 23)], strict=True)
        ]
        for detector in (eventlens.load(schema={"Funding": table}) for table in (plain, taught))
    )
    threshold = eventlens.load().min_score
    assert before[0] < threshold < after[0]
    assert after[1] < min(threshold, before[1] / 2)


def test_a_built_in_type_is_exactly_as_it_was(detector):
    names = ["Attack", "Arrest", "Statement", "Killing"]
    ours = eventlens.load(schema={name: {} for name in names}, min_score=0.5).pipe(NEWS)
    theirs = list(eventlens.load(min_score=0.5).pipe(NEWS, type=names))
    assert list(ours) == theirs
    assert sum(len(document.events) for document in theirs) > 2


def test_includes_adds_up_the_scores_of_its_types(detector):
    text, span = "The guards were shot at dawn.", (16, 20)
    scores = [detector.explain(text, at=span, type=name).events[0].score for name in VIOLENCE]
    [event] = eventlens.load(schema={"Violence": {"includes": VIOLENCE}}).detect(text).events
    assert event.score == pytest.approx(sum(scores), abs=1e-3)
    assert event.score > max(scores) + 0.005


def test_a_counterexample_takes_a_sense_from_a_built_in_type(detector):
    text = "Rebels attacked the port. Her rival attacked the budget in a speech."
    counter = ["The senator *attacked* the plan in an interview.", "Critics *attacked* the policy."]
    assert found(detector, text).count(("Attack", "attacked")) == 2
    [event] = eventlens.load(schema={"Attack": {"counterexamples": counter}}).detect(text).events
    assert event.start == 7


@pytest.mark.parametrize("included", ["Kidnapping", "Arrest"])
def test_one_types_counterexample_does_not_silence_another_type(included):
    examples = ["Police *arrested* forty people.", "Officers *arrested* a driver."]
    schema = {
        "Seizure": {"includes": [included], "counterexamples": ["Police *arrested* the suspect."]},
        "Detention": {"definition": "Police arrest or detain someone", "examples": examples},
    }
    text = "Police arrested two men in Cork last week."
    assert found(eventlens.load(schema=schema), text) == [("Detention", "arrested")]


def test_neighbouring_words_of_one_type_are_one_event():
    detector = eventlens.load(schema="conflict")
    events = detector.detect("Police arrested two men and detained a third.").events
    assert [event.text for event in events] == ["arrested", "detained"]
    assert found(detector, "The bomb blast was heard for miles.") == [("Bombing", "bomb blast")]


@pytest.mark.parametrize("name", ready_names())
def test_a_ready_schema_finds_its_examples_and_not_its_counterexamples(name):
    detector, hits, false = eventlens.load(schema=name), [], []
    for entry in read_schema(name).types:
        for outcomes, examples in ((hits, entry.examples), (false, entry.counterexamples)):
            for example in examples:
                start, end = example.trigger.start, example.trigger.end
                events = detector.detect(example.text, type=entry.name).events
                outcomes.append(any(e.start < end and start < e.end for e in events))
    assert np.mean(hits) > 0.95
    assert np.mean(false) < 0.1
    assert len(detector.info.types) >= 12


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("business", "Investors sued the company.", [("Lawsuit", "sued")]),
        (
            "conflict",
            "Soldiers arrested the kidnappers and five protesters.",
            [("Arrest", "arrested")],
        ),
    ],
)
def test_people_are_no_events_in_a_ready_schema(name, text, expected):
    assert found(eventlens.load(schema=name), text) == expected


def test_slopes_are_the_gradient_of_the_grouped_head():
    random = np.random.default_rng(0)
    weight, vector = random.normal(size=(9, 5)), random.normal(size=5)
    grouping = Grouping(np.eye(4)[[0, 1, 0, 2, 2, 3]], np.eye(4)[[3, 0]])

    def rows(at):
        return np.exp(weight @ at) / np.exp(weight @ at).sum()

    steps = [
        np.log(grouping(rows(vector + 1e-6 * step)) / grouping(rows(vector))) for step in np.eye(5)
    ]
    numeric, slopes = np.transpose(steps) / 1e-6, grouping.slopes(weight, rows(vector))
    assert grouping(rows(vector)).sum() == pytest.approx(1)
    assert slopes - slopes[0] == pytest.approx(numeric - numeric[0], abs=1e-4)


def test_the_next_load_compiles_nothing_until_the_schema_changes(monkeypatch, tmp_path):
    monkeypatch.setenv("EVENTLENS_CACHE", str(tmp_path))
    calls, compile_schema = [], Compiler.__call__
    monkeypatch.setattr(
        Compiler, "__call__", lambda *given: calls.append(1) or compile_schema(*given)
    )
    first, again = (eventlens.load(schema=MIXED).explain(TEXT) for _ in range(2))
    assert (first, len(calls)) == (again, 1)
    [file] = (tmp_path / "schemas").iterdir()
    assert b"Norvex" not in file.read_bytes()
    file.write_bytes(file.read_bytes()[:1000])
    assert (eventlens.load(schema=MIXED).explain(TEXT), len(calls)) == (first, 2)
    eventlens.load(schema=MIXED | {"Layoff": LAYOFF | {"counterexamples": []}})
    assert len(calls) == 3


def test_a_cache_that_cannot_be_written_costs_only_time(monkeypatch, tmp_path, mixed):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EVENTLENS_CACHE", str(tmp_path / "file"))
    assert eventlens.load(schema=MIXED).detect(TEXT) == mixed.detect(TEXT)
