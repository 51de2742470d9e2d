import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

import eventlens
from eventlens import executor as parallel
from eventlens.model.folder import BUILT_IN, CARD, EXPLAINERS, FILES, LABEL_COUNTS
from tests.samples import BEATEN, COMMAND, NEWS, argument, label, write_lines


def test_a_pipe_gets_the_record_of_the_python_api(cli, detector):
    expected = json.loads(json.dumps(detector.explain(BEATEN).to_dict()))
    assert cli("explain", "--text", BEATEN).records == [expected]


@pytest.mark.parametrize("given", [BEATEN, json.dumps({"text": BEATEN})])
def test_standard_input_is_text_or_json_lines(given):
    output = subprocess.run(
        [*COMMAND, "detect", "-"], input=given.encode(), capture_output=True, check=True
    ).stdout
    assert json.loads(output)["text"] == BEATEN


def test_one_text_in_four_encodings_gives_the_same_events(cli, tmp_path):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / f"{encoding}.txt").write_bytes(
            "André’s “militia” attacked the café.".encode(encoding)
        )
    first, *others = (record["events"] for record in cli("detect", tmp_path).records)
    assert [event["start"] for event in first] == [18]
    assert others == [first] * 3


def test_a_broken_line_is_named_and_the_rest_is_done(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"text": "Prices fell."}\n{"text": \n{"text": "Troops left."}\n'
    )
    result = cli("detect", tmp_path / "in.jsonl")
    result.assert_error(1, "in.jsonl:2")
    assert [record["text"] for record in result.records] == ["Prices fell.", "Troops left."]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone.txt", None, "no such file"),
        ("photo.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        ("photo.jsonl", b"\x89PNG\0\0\0\r\n" * 50, "binary"),
        ("cut.txt.gz", gzip.compress(BEATEN.encode())[:-12], "cut short"),
        ("list.json", b'[\n{"text": "a"},\n{"text": "b"', "one whole JSON"),
        ("table.csv", b"id,body\n1,Prices fell.", "--text-column"),
        ("page.rtf", b"<p>Prices fell.", "--from text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_leaves_the_output_alone(cli, tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "out.jsonl").write_text("old")
    cli("detect", tmp_path / name, "-o", tmp_path / "out.jsonl", "--overwrite").assert_error(
        1, name, words
    )
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert {file.name for file in tmp_path.iterdir()} <= {name, "out.jsonl"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["detect", "--txet", "x"], "--txet"),
        (["dettect"], "dettect"),
        (["detect", "--text", "x", "-o", "out.docx"], ".jsonl"),
        (["detect", "--text", "x", "-o", "nowhere/out.csv"], "folder"),
        (["detect", "--text", "x", "--to", "yaml"], "jsonl, json, csv"),
        (["detect", "--text", "x", "--threads", "0"], "1 or more"),
        (["detect", "--text", "x", "--min-score", "80"], "up to 1"),
        (["explain", "--text", "x", "--method", "magic"], "occlusion"),
        (["explain", "--text", "x", "--at", "0-1"], "START:END"),
        (["explain", "--text", "x", "--text", "y", "--at", "0:1"], "one document"),
        (["evaluate", "gold", "--model", "m", "--predictions", "p"], "Drop"),
        (["train", "data", "-o", "m", "--architecture", "magic"], "tagger"),
        (["info", "--type", "attack"], "Attack"),
    ],
)
def test_wrong_use(cli, arguments, words):
    cli(*arguments).assert_error(2, words)


def test_the_input_is_never_overwritten(cli, tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [{"text": BEATEN}])
    cli("detect", tmp_path, "-o", path).assert_error(2, "also an input")
    assert json.loads(path.read_text()) == {"text": BEATEN}


@pytest.mark.parametrize(
    "name", [name for name in FILES if name not in (CARD, EXPLAINERS, LABEL_COUNTS)]
)
@pytest.mark.parametrize("damage", ["cut", "gone"])
def test_a_damaged_model_is_named(cli, tmp_path, name, damage):
    folder = shutil.copytree(BUILT_IN, tmp_path / "model")
    if damage == "cut":
        os.truncate(folder / name, (folder / name).stat().st_size // 2)
    else:
        (folder / name).unlink()
    (schema := tmp_path / "types.toml").write_text('[Beating]\ndefinition = "Someone is beaten"')
    options = ["--schema", schema] * name.startswith("definitions")
    cli("detect", "--text", BEATEN, "--model", folder, *options).assert_error(1, name, "train")


def test_label_counts_may_be_absent_but_not_damaged(cli, tmp_path):
    folder = shutil.copytree(BUILT_IN, tmp_path / "model")
    command = ["explain", "--text", "Rebels attacked.", "--model", folder]
    os.truncate(folder / LABEL_COUNTS, 100)
    cli(*command).assert_error(1, LABEL_COUNTS, "damaged")
    (folder / LABEL_COUNTS).unlink()
    assert "training" not in cli(*command).out


def test_a_model_from_a_later_release_is_refused(cli, tmp_path):
    (tmp_path / "model.json").write_text('{"format_version": 99}')
    cli("info", "--model", tmp_path).assert_error(1, "Upgrade")


def test_a_hub_model_loads_from_the_hub_cache(cli, tmp_path, monkeypatch):
    """The cache holds a folder of links to files, which lie in folders apart from one another."""
    repository = tmp_path / "models--someone--events"
    snapshot = repository / "snapshots" / ("0" * 40)
    for folder in (snapshot, repository / "blobs", repository / "refs"):
        folder.mkdir(parents=True)
    (repository / "refs" / "main").write_text(snapshot.name)
    for number, name in enumerate(FILES):
        (blob := repository / "blobs" / str(number)).mkdir()
        shutil.copy(BUILT_IN / name, blob / "hash")
        (snapshot / name).symlink_to(f"../../blobs/{number}/hash")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert cli("detect", "--text", BEATEN, "--model", "someone/events") == cli(
        "detect", "--text", BEATEN
    )
    cli("info", "--model", "someone/else").assert_error(1, "someone/else")


def test_evaluate_agrees_from_a_model_and_from_its_predictions(cli, tmp_path):
    text = "Rebels attacked the port on Monday."
    roles = [argument(text, "Rebels", "Assailant"), argument(text, "the port", "Victim")]
    events = [label(text, "attacked", "Attack", arguments=roles), label(text, "Monday", "Arrest")]
    gold = write_lines(tmp_path / "gold.jsonl", [{"text": text, "events": events}])
    assert cli("detect", gold, "-o", tmp_path / "out.jsonl.gz").status == 0
    [live] = cli("evaluate", gold, "--json").records
    [stored] = cli("evaluate", gold, "--predictions", tmp_path / "out.jsonl.gz", "--json").records
    assert live["micro"] == {"precision": 100, "recall": 50, "f1": 66.667}
    assert live["macro"]["f1"] == 50
    assert live["arguments"]["f1"] == 80
    assert live["arguments_given_triggers"]["recall"] == 100
    assert stored == live | {"arguments_given_triggers": None}
    assert "66.7" in cli("evaluate", gold).out


def test_info(cli):
    [info] = cli("info", "--json").records
    assert len(info["types"]) == 168
    assert sum(bool(each["roles"]) for each in info["types"]) >= 160
    assert all(each["definition"] for each in info["types"])
    assert "Assailant" in cli("info", "--type", "Attack").out
    assert "CC BY-SA 4.0" in cli("info").out


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_no_file(tmp_path, stop):
    path = write_lines(tmp_path / "in.jsonl", [{"text": text} for text in NEWS] * 5000)
    process = subprocess.Popen(
        [*COMMAND, "detect", path, "-o", tmp_path / "out.jsonl"], stderr=subprocess.PIPE
    )
    while process.poll() is None and sum(psutil.Process(process.pid).cpu_times()[:2]) < 1.5:
        time.sleep(0.05)
    assert process.poll() is None
    process.send_signal(stop)
    assert process.communicate()[1] == b""
    assert [file.name for file in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_reader_that_stops_early_causes_no_traceback(tmp_path):
    path = write_lines(tmp_path / "in.jsonl", [{"text": text} for text in NEWS] * 500)
    with subprocess.Popen(
        [*COMMAND, "detect", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_detection_imports_neither_pytorch_nor_the_hub_client():
    code = f"import sys, eventlens; eventlens.load().explain({BEATEN!r}); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "onnxruntime" in modules
    assert not modules & {"torch", "transformers", "huggingface_hub"}


def test_onnx_runtime_keeps_no_usage_data(tmp_path):
    """With its telemetry on, it writes a device id and a queue of reports under the home folder."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    subprocess.run([*COMMAND, "detect", "--text", BEATEN], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setattr("eventlens.extras.find_spec", lambda name: None)
    cli("train", "data", "-o", "model").assert_error(2, ".[train]")
    cli("explain", "--text", "x", "--method", "integrated-gradients").assert_error(2, ".[train]")


@pytest.mark.parametrize("command", ["detect", "explain"])
def test_types_may_be_repeated_and_are_named_as_the_type_map_does(cli, tmp_path, command):
    def found(*options):
        [record] = cli(command, "-t", f"{NEWS[1]} {NEWS[3]}", *options).records
        return [event["type"] for event in record["events"]]

    assert found("--type", "Killing", "--type", "Attack") == ["Attack", "Killing"]
    (tmp_path / "map.json").write_text('{"Attack": "Harm", "Killing": "Harm", "Arrest": "Law"}')
    assert found("--type-map", tmp_path / "map.json") == ["Harm", "Harm", "Law"]
    assert found("--type-map", tmp_path / "map.json", "--type", "Harm") == ["Harm", "Harm"]
    cli(command, "-t", "x", "--type", "Atack").assert_error(2, "Attack")


def test_other_lists_may_be_repeated_too(cli, tmp_path):
    assert (
        len(cli("info", "--type", "Attack", "--type", "Arrest", "--json").records[0]["types"]) == 2
    )
    events = [label("a b c", word, word) for word in "abc"]
    path = write_lines(tmp_path / "a.jsonl", [{"text": "a b c", "events": events}])
    [record] = cli(
        "convert", path, "-o", "-", "--trigger-labels", "a", "--trigger-labels", "c"
    ).records
    assert [event["type"] for event in record["events"]] == ["a", "c"]


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("3:cpu:/gone", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_limits_the_workers(tmp_path, monkeypatch, groups, files, expected):
    files = {f"sys/fs/cgroup/{name}": line for name, line in files.items()}
    for name, line in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{line}\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(parallel, "_quota", partial(parallel._quota, tmp_path))
    assert eventlens.load().threads == expected
