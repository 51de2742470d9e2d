"""`eventlens serve`, over real connections on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import jsonschema
import pytest
from fastapi.testclient import TestClient

import eventlens
from benchmarks.common import serving
from eventlens.server.api import make_app
from eventlens.server.policy import Policy
from tests.samples import BEATEN, NEWS


@pytest.fixture
def http(service):
    with httpx.Client(base_url=service, trust_env=False, timeout=60) as client:
        yield client


def as_json(document):
    return json.loads(json.dumps(document.to_dict()))


def test_it_answers_as_the_library_does(http, detector):
    record = {"id": 2**70, "text": f"🔥 {BEATEN}", "type": "news", "tags": [{"a": None}]}
    assert http.post("/detect", json=record).json() == as_json(detector.detect(record))
    assert http.post("/explain", json=record).json() == as_json(detector.explain(record))
    batch = [{"text": text} for text in ["", *NEWS]]
    found = http.post("/detect?arguments=false", json=batch).json()
    assert found == [as_json(d) for d in detector.pipe(batch, arguments=False)]
    assert http.post("/explain", json=[]).json() == []


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("method=tae", {"method": "tae"}),
        ("at=15:21&type=Competition", {"at": (15, 21), "type": "Competition"}),
        ("hide=0:3&hide=22:35&flip=false", {"hide": [(0, 3), (22, 35)], "flip": False}),
    ],
)
def test_options_and_the_description_of_what_they_give(http, detector, query, options):
    answer = http.post(f"/explain?{query}", json={"text": BEATEN}).json()
    assert answer == as_json(detector.explain(BEATEN, **options))
    described = http.get("/openapi.json").json()
    jsonschema.validate(answer, described | {"$ref": "#/components/schemas/Result"})


def test_an_explanation_with_hidden_words_has_the_score_that_detect_gives(detector):
    [found] = detector.detect("Rebels attacked the port.", hide=[(0, 6)]).events
    for at in (None, (7, 15)):
        [event] = detector.explain("Rebels attacked the port.", at=at, hide=[(0, 6)]).events
        assert (
            event.score
            == found.score
            != detector.detect("Rebels attacked the port.").events[0].score
        )


def test_info_and_health(http, cli):
    assert http.get("/info").json() == cli("info", "--json").records[0]
    assert http.get("/health").json() == {"status": "ok", "detecting": 0, "explaining": 0}


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/detect", b"", 400, "Send JSON"),
        ("/detect", b'{"text": "caf\xe9"}', 400, "not UTF-8"),
        ("/detect", b'{"text": "\\ud800"}', 400, "Send JSON"),
        ("/detect", b'{"text": "a", "n": 1e999999999999999999999}', 400, "Send JSON"),
        ("/detect", b"[" * 1_000_000, 400, "nested over 100"),
        ("/detect", b'{"text": "a", "b": %s}' % (b"[" * 200 + b"]" * 200), 400, "nested over"),
        ("/detect", b'{"txt": "a"}', 422, "'txt'"),
        ("/detect", b'[{"text": "a"}, 5]', 422, "item 2"),
        ("/detect", b"[%s{}]" % (b"{}," * 10_000), 413, "10,000 records"),
        ("/detect?argumants=no", b'{"text": "a"}', 422, "'argumants'"),
        ("/detect?hide=0:9", b'{"text": "a"}', 422, "no span"),
        ("/explain?at=0:1", b"[]", 422, "one record"),
        ("/explain?method=shap", b'{"text": "a"}', 422, "occlusion"),
        ("/explain", b" " * 300_000, 413, "262,144 bytes"),
        ("/page/events", b'{"name": "README.ann", "content": ""}', 422, ".txt"),
        ("/page/inspect", b'{"text": "a"}', 422, "`at`"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_requests_are_told_why(http, path, body, status, words):
    answer = http.post(path, content=body)
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True)


def test_a_large_body_is_refused_unread_or_as_soon_as_it_is_too_large(http):
    with socket.create_connection((http.base_url.host, http.base_url.port), 10) as connection:
        connection.sendall(b"POST /detect HTTP/1.1\r\nHost: localhost\r\n")
        connection.sendall(b"Content-Length: 9000000000\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert http.post("/detect", content=iter([b" " * 2**20] * 5)).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "example.org"}, 403),
        ({"Host": "127.0.0.1.example.org"}, 403),
        ({"Host": "localhost", "Origin": "http://localhost"}, 200),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_turned_away(http, headers, status):
    assert http.post("/detect", json={"text": "a"}, headers=headers).status_code == status


def test_another_address_needs_a_token(cli, detector, service, monkeypatch):
    monkeypatch.delenv("EVENTLENS_TOKEN", raising=False)
    assert service.startswith("http://127.0.0.1:")
    cli("serve", "--host", "0.0.0.0").assert_error(2, "EVENTLENS_TOKEN")
    cli("serve", "--port", httpx.URL(service).port).assert_error(2, "in use", "--port")
    client = TestClient(make_app(detector, Policy("0.0.0.0", "secret")))
    for given, status in {
        "": 401,
        "Bearer wrong": 401,
        "secret": 401,
        "bearer secret": 200,
    }.items():
        headers = {"Authorization": given}
        assert client.post("/detect", json={"text": "a"}, headers=headers).status_code == status
        assert client.get("/info", headers=headers).status_code == status
    assert client.get("/health").status_code == client.get("/").status_code == 200


def test_a_full_queue_of_explanations_refuses_more_and_holds_up_no_detection(monkeypatch):
    detector, release = eventlens.load(), Event()
    monkeypatch.setattr(detector, "explain_all", lambda texts, **_: release.wait(60) and texts)
    app, body = make_app(detector, Policy(max_queue=5)), {"text": BEATEN}
    with TestClient(app, "http://localhost") as client, ThreadPoolExecutor(5) as pool:
        waiting = [pool.submit(client.post, "/explain", json=body) for _ in range(5)]
        while client.get("/health").json()["explaining"] < 5:
            time.sleep(0.01)
        refused = client.post("/explain", json=body)
        found = client.post("/detect", json=body)
        assert not any(request.done() for request in waiting)
        release.set()
        assert [request.result().status_code for request in waiting] == [200] * 5
        assert client.get("/health").json()["explaining"] == 0
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert found.json()["events"]


def test_no_text_is_logged(monkeypatch, caplog):
    with serving() as (url, process), httpx.Client(base_url=url, trust_env=False) as client:
        assert client.post("/explain?type=private", json={"text": "private"}).status_code == 422
        assert client.post("/detect", content="private").status_code == 400
        assert client.post("/detect", json={"text": "private"}).status_code == 200
        process.terminate()
        assert process.stderr.read() == ""
    detector = eventlens.load()
    monkeypatch.setattr(detector, "pipe", lambda texts, **_: {}[texts[0].text])
    answer = TestClient(make_app(detector, Policy()), "http://localhost").post(
        "/detect", json={"text": "private"}
    )
    assert (answer.status_code, "KeyError" in caplog.text) == (500, True)
    assert "private" not in caplog.text + answer.text


def test_schemathesis_finds_no_fault(service, tmp_path):
    assert "Tested: 5" in fuzzed(service, tmp_path)


def fuzzed(service, tmp_path, *more):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service}openapi.json"]
    options = [
        "--checks",
        checks,
        "--max-examples",
        "40",
        "--seed",
        "0",
        "--request-timeout",
        "120",
    ]
    result = subprocess.run(
        [*command, *options, *more], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_the_work_stops_when_its_client_leaves():
    body = json.dumps({"text": " ".join(NEWS * 450)}).encode()  # Minutes of work.
    head = f"POST /explain?method=lime HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    with serving() as (url, _), httpx.Client(base_url=url, trust_env=False) as client:

        def wait_for(count):
            for _ in range(300):
                if client.get("/health").json()["explaining"] == count:
                    return True
                time.sleep(0.05)
            return False

        clients = [socket.create_connection(("127.0.0.1", httpx.URL(url).port)) for _ in range(2)]
        for connection in clients:
            connection.sendall(f"{head}\r\n\r\n".encode() + body)
        assert wait_for(2)
        for connection in clients:
            connection.close()
        assert wait_for(0)
        assert client.post("/explain", json={"text": BEATEN}).json()["events"]


@pytest.mark.parametrize("first", [b"", b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"])
def test_headers_that_never_end_lose_their_connection(first):
    shorter = "from eventlens.server import policy; policy.HEADER_SECONDS = 0.3"
    command = [sys.executable, "-c", f"{shorter}; from eventlens.cli import main; main()"]
    with serving(command=command) as (url, _):
        connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), 20)
        connection.sendall(first)
        assert not first or b"200" in connection.recv(1000)

        def trickle():
            connection.sendall(b"GET /health HTTP/1.1\r\nX: ")
            for _ in range(100):
                connection.sendall(b"a")
                time.sleep(0.05)

        with connection, pytest.raises(ConnectionError):
            trickle()


def test_types_may_be_repeated(http):
    for route in ("detect", "explain"):
        found = http.post(f"/{route}?type=Killing&type=Arrest", json={"text": NEWS[1] + NEWS[3]})
        assert [event["type"] for event in found.json()["events"]] == ["Killing", "Arrest"]
