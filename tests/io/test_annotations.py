"""Annotation tools: Doccano, Label Studio, Prodigy and WebAnno."""

import json

import pandas
import pytest
from hypothesis import HealthCheck, assume, given, settings

import eventlens
from eventlens import Document, Event, InputError
from tests.io.labels import MAVEN, TEXT, read, shape
from tests.samples import NEWS, write_lines
from tests.strategies import labelled_documents

DOCCANO = {
    "id": 7,
    "text": TEXT,
    "entities": [
        {"id": 4, "start_offset": 9, "end_offset": 17, "label": "Attack"},
        {"id": 5, "start_offset": 18, "end_offset": 26, "label": "Place"},
    ],
    "relations": [{"id": 1, "from_id": 4, "to_id": 5, "type": "Target"}],
}
HEAD, CHILD = {"start": 9, "end": 17, "label": "Attack"}, {"start": 18, "end": 26, "label": None}
PRODIGY = {
    "text": TEXT,
    "spans": [HEAD],
    "relations": [
        {"head": 2, "child": 4, "head_span": HEAD, "child_span": CHILD, "label": "Target"}
    ],
    "answer": "accept",
}


def region(name, start, end, text, label):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": name, "type": "labels", "from_name": "ner", "to_name": "text", "value": value}


RESULT = [  # In UTF-16's offsets, and with the relation drawn backwards.
    region("a", 10, 18, "attacked", "Attack"),
    region("b", 19, 27, "the port", "Target"),
    {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left"},
]
LABEL_STUDIO = {
    "data": {"text": TEXT},
    "annotations": [{"result": RESULT}, {"result": [], "was_cancelled": True}],
}


@pytest.mark.parametrize("record", [DOCCANO, PRODIGY, LABEL_STUDIO])
@pytest.mark.parametrize("form", ["line", "indented", "list"])
def test_a_relation_makes_its_other_end_an_argument(tmp_path, record, form):
    content = json.dumps(
        [record] if form == "list" else record, indent=2 if form == "indented" else None
    )
    (tmp_path / "a.json").write_text(content, "utf-8-sig")
    [document] = read(tmp_path / "a.json")
    assert shape(document) == [("Attack", 9, 17, [("Target", 18, 26)])]
    assert [d.text for d in eventlens.read(tmp_path / "a.json")] == [TEXT]


@pytest.mark.parametrize("start", [9, 11])
def test_doccano_with_offsets_from_python_or_from_a_browser(tmp_path, caplog, start):
    record = {"text": "🔥🔥 Depot exploded today.", "label": [[start, start + 8, "Blast"]]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    [document] = read(tmp_path / "a.jsonl")
    assert [event.text for event in document.events] == ["exploded"]
    assert ("emoji as two" in caplog.text) == (start == 11)


def test_doccanos_plain_spans_and_a_filter(tmp_path, caplog):
    path = write_lines(
        tmp_path / "a.jsonl", [{"text": TEXT, "label": [[2, 8, "ORG"], [9, 17, "Attack"]]}]
    )
    assert [event.type for event in read(path)[0].events] == ["ORG", "Attack"]
    assert [event.type for event in read(path, trigger_labels=["Attack"])[0].events] == ["Attack"]
    assert "left out: 1" in caplog.text


@pytest.mark.parametrize(
    "record",
    [PRODIGY | {"answer": "reject"}, {"data": {"text": TEXT}, "predictions": [{"result": RESULT}]}],
)
def test_what_nobody_accepted_is_no_label_and_no_negative(tmp_path, record, caplog):
    [document] = read(write_lines(tmp_path / "a.jsonl", [record]))
    assert (document.events, document.labelled) == ((), False)
    assert "teach nothing" in caplog.text


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (DOCCANO | {"entities": DOCCANO["entities"][:1]}, "the id 5"),
        (DOCCANO | {"text": "Short"}, "no span of a text"),
        (
            LABEL_STUDIO
            | {
                "data": {"text": "x" + TEXT * 2 + "y"},
                "annotations": [{"result": [region("a", 0, 3, "abc", "T")]}],
            },
            "not 'abc'",
        ),
        (LABEL_STUDIO | {"data": {"body": TEXT}}, "'body'.*--text-column"),
        (DOCCANO | {"spans": []}, "prodigy or doccano.*--from"),
        (MAVEN | {"content": MAVEN["content"][:1]}, "the number 1"),
    ],
)
def test_a_bad_record_is_named(tmp_path, record, message):
    with pytest.raises(InputError, match=f"a.jsonl:1: .*{message}"):
        read(write_lines(tmp_path / "a.jsonl", [record]))


def test_from_settles_an_ambiguous_file(cli, tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [DOCCANO | {"spans": []}])
    [scores] = cli("evaluate", path, "--from", "doccano", "--json").records
    assert scores["types"]["Attack"]["correct"] == 1


@pytest.mark.parametrize("format", ["doccano", "label-studio"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(document=labelled_documents())
def test_pre_annotations_keep_spans_and_roles_and_name_the_rest(tmp_path, caplog, format, document):
    caplog.clear()
    eventlens.write([document], path := tmp_path / "a.json", format=format)
    path.write_text(path.read_text("utf-8").replace('"predictions"', '"annotations"'), "utf-8")
    again = [(d.text, shape(d)) for d in read(path)]
    assume("emoji as two" not in caplog.text)  # Spans within words, by chance on edges in UTF-16.
    assert again == [(document.text, shape(document))]
    for name in ("attributes", "happened"):
        has = any(getattr(event, name) is not None for event in document.events)
        assert (f"no place for {name}" in caplog.text) == has


@pytest.mark.parametrize(
    ("text", "start", "note"),
    [
        ("Harbour log\r\nWeek two\r\nPirates seized a barge.", 29, "CRLF"),
        ("👨‍👩‍👧 Pirates seized a barge.", 10, "joined emoji"),
    ],
)
def test_doccano_that_counts_graphemes(tmp_path, caplog, text, start, note):
    path = write_lines(tmp_path / "a.jsonl", [{"text": text, "label": [[start, start + 6, "T"]]}])
    assert read(path)[0].events[0].text == "seized"
    assert note in caplog.text


def test_a_doccano_span_off_the_edges_of_words_is_reported(tmp_path, caplog):
    read(write_lines(tmp_path / "a.jsonl", [{"text": "Pirates seized.", "label": [[6, 12, "T"]]}]))
    assert "off the edges" in caplog.text


def test_doccano_is_written_in_a_browsers_offsets(cli):
    [record] = cli("detect", "-t", "😀 Rebels attacked the port.", "--to", "doccano").records
    start, end = (2 * record["entities"][0][edge] for edge in ("start_offset", "end_offset"))
    assert record["text"].encode("utf-16-le")[start:end].decode("utf-16-le") == "attacked"


def test_a_doccano_text_without_spans_is_a_negative_only_if_the_user_says_so(tmp_path, caplog):
    path = write_lines(tmp_path / "a.jsonl", [{"text": TEXT, "label": []}])
    assert [read(path, empty_is_negative=own)[0].labelled for own in (False, True)] == [False, True]
    assert "--empty-is-negative" in caplog.text


ROBBED = {"start": 8, "end": 14, "text": "robbed", "labels": ["Robbery"]}
FLAT = {
    "text": "Thieves robbed a kiosk.",
    "id": 1,
    "ner": [ROBBED],
    "annotator": 1,
    "annotation_id": 4,
}


@pytest.mark.parametrize("name", ["min.json", "old.json", "a.csv", "a.tsv"])
def test_label_studios_other_exports(tmp_path, name):
    rows = [FLAT, {key: value for key, value in FLAT.items() if key != "ner"}]
    done = ([{"type": "labels", "value": ROBBED}], [])
    old = [{"data": {"text": FLAT["text"]}, "completions": [{"result": own}]} for own in done]
    if name.endswith("json"):
        (tmp_path / name).write_text(json.dumps(rows if name == "min.json" else old))
    else:
        table = pandas.DataFrame([FLAT | {"ner": json.dumps([ROBBED])}, rows[1]])
        table.to_csv(tmp_path / name, sep="\t" if "tsv" in name else ",", index=False)
    assert [(shape(d), d.labelled) for d in read(tmp_path / name)] == [
        ([("Robbery", 8, 14, [])], True),
        ([], True),
    ]


def test_label_studios_own_validator_takes_what_is_written(detector, tmp_path):
    from label_studio_sdk.label_interface import LabelInterface

    odd = Document("a b", events=(Event(type='R&D <"x">', start=0, end=1),))
    eventlens.write([*detector.pipe([*NEWS, ""]), odd], tmp_path / "t.json", format="label-studio")
    interface = LabelInterface((tmp_path / "t.config.xml").read_text())
    interface.validate()
    tasks = json.loads((tmp_path / "t.json").read_text())
    for task in tasks:
        assert interface.validate_task({"data": task["data"]})
        assert interface.validate_prediction(task["predictions"][0], return_errors=True) == []
    tasks[0]["predictions"][0]["result"][0]["value"]["labels"] = ["Undeclared"]
    assert not interface.validate_prediction(tasks[0]["predictions"][0])


def test_prodigys_yes_or_no_tasks_are_merged_as_incomplete_labels(tmp_path):
    def task(start, end, answer, **more):
        spans = [{"start": start, "end": end, "label": "T", **more}]
        return {"text": TEXT, "spans": spans, "answer": answer, "_view_id": "ner", "_input_hash": 5}

    tasks = [task(2, 8, "reject"), task(9, 17, "accept"), task(22, 26, "accept")]
    tasks += [
        task(9, 17, "accept"),
        task(18, 21, "accept") | {"spans": [HEAD | {"answer": "reject"}]},
    ]
    [document] = read(write_lines(tmp_path / "a.jsonl", tasks))
    assert ([e.text for e in document.events], document.labelled) == (["attacked", "port"], False)


WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Event|kind|ROLE_webanno.custom.Event:args_webanno.custom.Link|webanno.custom.Thing
#T_SP=webanno.custom.Thing|
#T_RL=webanno.custom.Role|name|BT_webanno.custom.Event


#Text=🔥 Miners blocked the road
1-1	0-2	🔥	SYM	_	_	_	_	_	_
1-2	3-9	Miners	NNS	*	_	_	_	Agent	1-3
1-3	10-17	blocked	VBD	Road\\_block	Place	1-4[1]	_	_	_
1-4	18-21	the	DT	_	_	_	*[1]	_	_
1-5	22-26	road	NN	_	_	_	*[1]	_	_

#Text=It shut down
2-1	28-30	It	PRP	_	_	_	_	_	_
2-2	31-35	shut	VBD	Close[2]|End[3]	*[2]|*[3]	*|*	_	_	_
2-3	36-40	down	RP	Close[2]	*[2]	*	_	_	_
"""


def test_webanno_with_relations_slots_and_stacked_spans(tmp_path):
    (tmp_path / "a.tsv").write_text(WEBANNO, "utf-8-sig", newline="\r\n")
    [document] = read(tmp_path / "a.tsv")
    assert document.text == "🔥 Miners blocked the road\n\nIt shut down"
    assert shape(document) == [
        ("Road_block", 9, 16, [("Agent", 2, 8), ("Place", 17, 25)]),
        ("Close", 30, 39, []),
        ("End", 30, 34, []),
    ]


def test_doccanos_span_on_an_emoji_does_not_take_the_space_after_it(tmp_path):
    document = Document("raid 🔥 raid", events=(Event(type="Fire", start=5, end=6),))
    eventlens.write([document], tmp_path / "a.jsonl", format="doccano")
    [read] = eventlens.read(tmp_path / "a.jsonl", labels=True)
    assert [event.text for event in read.events] == ["🔥"]
