"""MAVEN's own files and submission, and OmniEvent's test files."""

import json
import zipfile

import pytest

import eventlens
from eventlens import Event
from tests.io.labels import MAVEN, TEXT, read
from tests.samples import write_lines


def test_mavens_candidate_score_is_named_beside_the_span_score(cli, tmp_path):
    [gold] = read(path := write_lines(tmp_path / "valid.jsonl", [MAVEN]))
    assert (gold.text, gold.events[0].text) == (
        'War came.\n\nThe "rebels" attacked and killed.',
        "attacked",
    )
    found = [Event(type="Attack", start=24, end=32), Event(type="Killing", start=37, end=43)]
    eventlens.write([gold.with_events(found)], tmp_path / "found.jsonl")
    command = ["evaluate", path, "--predictions", tmp_path / "found.jsonl"]
    [scores] = cli(*command, "--json").records
    assert (scores["candidates"]["f1"], round(scores["micro"]["f1"], 1)) == (100, 66.7)
    assert "MAVEN's candidates" in cli(*command).out


def test_mavens_submission(cli, tmp_path):
    listed = [*MAVEN["events"][0]["mention"], *MAVEN["negative_triggers"]]
    path = write_lines(
        tmp_path / "test.jsonl", [{"id": "d1", "content": MAVEN["content"], "candidates": listed}]
    )
    result = cli("detect", path, "-o", tmp_path / "submit.zip", "--to", "maven")
    assert json.loads(zipfile.ZipFile(tmp_path / "submit.zip").read("results.jsonl")) == {
        "id": "d1",
        "predictions": [{"id": "n1", "type_id": 0}, {"id": "m1", "type_id": 23}],
    }
    assert "events have no candidate" in result.err
    cli("detect", "-t", TEXT, "--to", "maven").assert_error(2, "candidates")


@pytest.mark.parametrize("options", [[], ["--from", "omnievent"]])
def test_omnievents_test_files(cli, tmp_path, options):
    record = {
        "text": TEXT,
        "candidates": [{"id": "c", "trigger_word": "attacked", "position": [9, 17]}],
    }
    path = write_lines(tmp_path / "a.jsonl", [record])
    assert cli("detect", path, *options).records[0]["events"][0]["type"] == "Attack"
    cli("evaluate", path, *options).assert_error(1, 'no "events"')
