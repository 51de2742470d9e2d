"""A project's routes, on a real `eventlens serve`."""

import json
import random
import resource
import threading
import time

import httpx
import psutil
import pytest

from benchmarks.common import serving
from eventlens.project.storage.file import ProjectFile
from eventlens.project.storage.ledger import Ledger
from tests.incidents.news import CORPUS, HOSTILE
from tests.server.test_service import fuzzed

NEWS = "".join(json.dumps(record) + "\n" for record in [*CORPUS, HOSTILE])


def filled(url, content=NEWS, **options):
    client = httpx.Client(base_url=url, trust_env=False, timeout=60, **options)
    client.post(
        "/project/documents", params={"name": "n.jsonl"}, content=content
    ).raise_for_status()
    while client.get("/project/status").json()["is_busy"]:
        time.sleep(0.1)
    return client


def accept(row):
    return {"step": "accept", "row": {"id": row["id"], "stamp": row["stamp"]}}


def test_killed_at_ten_random_moments_it_loses_no_verdict_that_it_acknowledged(tmp_path):
    project, draw, acknowledged = str(tmp_path / "p"), random.Random(0), set()
    text = "Rebels attacked the port. " * 2000
    for turn in range(10):
        with (
            serving("--project", project) as (url, process),
            httpx.Client(base_url=url, trust_env=False) as client,
        ):
            client.post("/project/documents", params={"name": "a.txt"}, content=text)
            threading.Timer(0.3 + draw.random() * 0.5, process.kill).start()
            with pytest.raises(httpx.TransportError):  # noqa: PT012
                for start in range(7 + 5200 * turn, len(text), 26):
                    at = {"document": "a.txt", "start": start, "end": start + 8}
                    step = {"step": "answer", "selection": at, "type": "Attack", "holds": True}
                    client.post("/project/steps", json=step).raise_for_status()
                    acknowledged.add(start)
        file = ProjectFile(project, create=False)
        assert file.query("PRAGMA integrity_check") == [("ok",)]
        assert acknowledged <= {label.start for label in Ledger(file).labels.values()}
        file.close()
    assert len(acknowledged) >= 10


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux")
def test_a_file_that_cannot_grow_is_told_and_the_work_resumes(tmp_path):
    with serving("--project", str(tmp_path / "p")) as (url, process):
        client = filled(url)
        step = accept(client.get("/project/rows").json()["changed"][0])
        limit = psutil.Process(process.pid).rlimit
        limit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        refused = client.post("/project/steps", json=step)
        assert (refused.status_code, "Free some space" in refused.text) == (507, True)
        limit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert [client.post("/project/steps", json=step).status_code for _ in range(2)] == [
            200,
            409,
        ]


def test_the_routes_are_guarded(tmp_path):
    with serving("--project", str(tmp_path / "p"), "--token", "secret") as (url, _):
        client = filled(url, headers={"Authorization": "Bearer secret"})
        paths = client.get("/openapi.json").json()["paths"]
        routes = [(verb, path) for path in paths if "project" in path for verb in paths[path]]
        assert len(routes) > 8
        for headers, status in (
            ({"Authorization": ""}, 401),
            ({"Host": "other.test"}, 403),
            ({"Origin": "http://other.test"}, 403),
        ):
            assert {client.request(*route, headers=headers).status_code for route in routes} == {
                status
            }
        assert "Huancayo" not in httpx.get(url, trust_env=False).text


def test_names_and_text_that_look_like_queries_stay_text(tmp_path):
    name = "x'); DROP TABLE documents; -- %_"
    with serving("--project", str(tmp_path / "p")) as (url, _):
        client = filled(
            url, json.dumps({"id": name, "text": f"Rebels attacked the port {name}\x00."})
        )
        assert client.get("/project/documents").json() == {"names": [name]}
        assert (
            client.post("/project/document", json={"at": name})
            .json()["text"]
            .endswith(f"{name}\x00.")
        )
        assert client.post("/project/document", json={"at": "%"}).status_code == 422


def test_schemathesis_finds_no_fault(tmp_path):
    with serving("--project", str(tmp_path / "p")) as (url, _):
        client = filled(url)
        assert "Tested: 11" in fuzzed(url, tmp_path, "--include-path-regex", "^/project")
        assert client.get("/project/status").json()["problem"] is None


def test_random_steps_on_real_rows_never_fail(tmp_path):
    """A fuzzer cannot guess a row's stamp, so it does not get this far."""
    draw, taken = random.Random(0), 0
    with serving("--project", str(tmp_path / "p")) as (url, _):
        client = filled(url)
        for _ in range(150):
            rows = [accept(row)["row"] for row in client.get("/project/rows").json()["changed"]]
            record, start = draw.choice([*CORPUS, HOSTILE]), draw.randrange(70)
            row = {"row": draw.choice(rows)}
            at = {
                "selection": {
                    "document": record["id"],
                    "start": start,
                    "end": start + draw.randrange(20),
                }
            }
            type = {"type": draw.choice(["Attack", "Arrest", "Protest"])}
            cell = {"cell": draw.choice(["date", "place", "actor", "counts"])}
            text = {
                "text": draw.choice(["", ",", "0000", "9999-12-31", "1 killed", "Lima, ", "ß, US"])
            }
            last = client.get("/project/status").json()["last_step"] or [0]
            name, fields = draw.choice(
                [
                    ("accept", row),
                    ("reject", row),
                    ("retype", row | type),
                    ("move", row | at),
                    ("add", at | type),
                    ("mend", row | cell | text),
                    ("mend", row | cell | at),
                    ("undo", {"number": last[0]}),
                    ("merge", {"rows": draw.choices(rows, k=2)}),
                    ("split", row | {"mentions": [draw.randrange(-1, 3)]}),
                ]
            )
            status = client.post("/project/steps", json={"step": name, **fields}).status_code
            taken += status == 200
            assert status < 500, (name, fields)
            assert client.post("/project/evidence", json={"at": row["row"]["id"]}).status_code < 500
        ids = [row["id"] for row in client.get("/project/rows").json()["changed"]]
        for format in ("xlsx", "html", "geojson", "schema", "labels"):
            assert (
                client.post("/project/export", json={"format": format, "rows": ids}).status_code
                < 500
            )
        assert taken > 60
