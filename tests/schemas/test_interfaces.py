import csv
import json
import pickle
import subprocess
import sys

import httpx
import pytest

import eventlens
from benchmarks.common import serving
from eventlens.explanation.method import METHODS
from tests.schemas.test_file import CLEAN
from tests.schemas.test_types import TEXT

TYPES = ["Layoff", "Arrest", "Violence"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("schema") / "types.toml").write_text(CLEAN, "utf-8")
    return path


@pytest.fixture(scope="module")
def ours(file):
    return eventlens.load(schema=file)


@pytest.fixture(scope="module")
def expected(ours):
    record = json.loads(json.dumps(ours.detect(TEXT).to_dict()))
    assert [event["type"] for event in record["events"]] == TYPES
    return record


def test_the_command_line_needs_no_pytorch(file, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENTLENS_CACHE", str(tmp_path))
    code = "import sys; sys.modules.update(torch=None, scipy=None); import eventlens.__main__"
    output = subprocess.check_output([sys.executable, "-c", code, "detect", "-s", file, "-t", TEXT])
    assert json.loads(output) == expected


def test_http(file, expected):
    with (
        serving("--schema", str(file)) as (url, _),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        assert client.post("detect", json={"text": TEXT}).json() == expected
        assert [each["name"] for each in client.get("info").json()["types"]] == TYPES
        inspected = client.post("page/inspect", json={"text": TEXT, "at": [12, 16]}).json()
        assert "Nearest example" in inspected["html"]


def test_spacy(file, expected):
    import spacy

    (nlp := spacy.blank("en")).add_pipe("eventlens", config={"schema": str(file)})
    doc = nlp(TEXT)
    assert [span._.event for span in doc.spans["events"]] == expected["events"]


def test_another_process_needs_no_file(tmp_path, ours):
    (path := tmp_path / "gone.toml").write_text(CLEAN, "utf-8")
    sent = pickle.dumps(eventlens.load(schema=path))
    path.unlink()
    assert pickle.loads(sent).detect(TEXT) == ours.detect(TEXT)


def test_a_bulk_run_is_not_resumed_with_another_schema(cli, file, expected, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXT}))
    (other := tmp_path / "other.toml").write_text(CLEAN.replace("900 jobs", "posts"), "utf-8")
    run = "detect", source, "-o", f"{tmp_path}/out/"
    assert cli(*run, "--schema", file).status == 0
    [part] = (tmp_path / "out").glob("part-*")
    assert json.loads(part.read_text())["events"] == expected["events"]
    cli(*run, "--schema", other).assert_error(2, "schema")


def test_tables_have_a_column_a_slot_and_keep_the_users_own(ours, tmp_path):
    document = ours.detect({"text": TEXT, "place": "Desk 4"}, type="Layoff")
    eventlens.write(document, tmp_path / "events.csv")
    with (tmp_path / "events.csv").open(encoding="utf-8-sig") as stream:
        [row] = csv.DictReader(stream)
    names = ["actor", "target", "time", "slot.place", "place"]
    assert [row[name] for name in names] == ["The airline", "40 pilots", "on Monday", "", "Desk 4"]
    assert list(eventlens.to_pandas(document).columns) == list(row)


@pytest.mark.parametrize(
    ("method", "unit"), [(n, unit) for n, kind in METHODS.items() for unit in kind.units]
)
def test_every_method_explains_and_names_the_nearest_example(ours, method, unit):
    layoff, arrest, _ = ours.explain(TEXT, method=method, unit=unit).events
    nearest = layoff.explanation.examples[0]
    assert "*laid off*" in nearest.text
    assert nearest.text in layoff.explanation.summary
    assert (nearest.counter, arrest.explanation.examples) == (False, ())
    assert layoff.explanation.words or layoff.explanation.structure.neurons


def test_an_explanation_can_be_checked(ours):
    for event in ours.explain(TEXT).events:
        assert sum(part.weight for part in event.explanation.parts) == pytest.approx(
            event.score, abs=2e-3
        )
    for event in ours.explain(TEXT, method="tae").events:
        assert event.explanation.structure.score >= 0.8 * event.score - 1e-3


def test_gradients_follow_the_schemas_head(ours):
    for by_gradient, by_hiding in zip(
        *(ours.explain(TEXT, method=m).events for m in ("integrated-gradients", "occlusion")),
        strict=True,
    ):
        gain = by_hiding.score - by_hiding.explanation.parts[0].weight
        assert sum(word.weight for word in by_gradient.explanation.words) == pytest.approx(
            gain, abs=0.06
        )


def test_why_not_names_a_counterexample(ours):
    [event] = ours.explain("He laid the cloth on the table.", at=(3, 7), type="Layoff").events
    assert not event.detected
    assert event.explanation.examples[0].counter
    assert "Nearest counterexample" in event.explanation.summary


def test_evaluate_and_info(cli, file, expected, tmp_path):
    missed = expected | {
        "text": "x" * len(TEXT),
        "events": [{"type": "Layoff", "start": 0, "end": len(TEXT)}],
    }
    (gold := tmp_path / "gold.jsonl").write_text(f"{json.dumps(expected)}\n{json.dumps(missed)}")
    [scores] = cli("evaluate", gold, "--schema", file, "--json").records
    assert (scores["types"]["Layoff"]["precision"], scores["types"]["Layoff"]["recall"]) == (
        100,
        50,
    )
    assert "Employer (actor), Workers (target)" in cli("info", "--schema", file).out


def test_studies_take_a_schema(ours):
    texts = [
        f"{who} laid off {n} staff, and police arrested them."
        for who in ("Acme", "It")
        for n in range(15)
    ]
    assert ours.compare(texts, methods=["linear", "tae"], unit="neuron", limit=6).to_dict()
    gold = list(ours.pipe(texts))
    assert set(ours.diagnose(gold, gold, quick=True).types) == {"Layoff", "Arrest"}
    with pytest.raises(eventlens.UsageError, match="schema"):
        ours.fit(texts)


def test_training_starts_from_a_schema(cli, file, ours, tmp_path):
    """With next to no learning, the new model has the schema's knowledge or none."""
    eventlens.write(ours.detect("Police arrested the mayor."), labels := tmp_path / "labels.jsonl")
    slow = "--epochs", 1, "--learning-rate", 1e-9, "--head-learning-rate", 1e-9
    result = cli("train", labels, "--schema", file, "-o", model := tmp_path / "model", *slow)
    assert "will lack Violence" in result.err
    trained = eventlens.load(model)
    [layoff] = trained.detect(TEXT, type="Layoff").events
    assert layoff.score == pytest.approx(ours.detect(TEXT).events[0].score, abs=0.1)
    assert (layoff.arguments[0].slot, layoff.arguments[0].text) == ("actor", "The airline")
    assert trained.info.types[1].definition.startswith("An employer")

    cli("info", "-m", model, "-s", file).assert_error(1, f"{file}:2", "not taught to read")
    renamed = eventlens.load(model, schema={"Cuts": {"includes": ["Layoff"]}})
    assert renamed.detect(TEXT).events[0].arguments == layoff.arguments
