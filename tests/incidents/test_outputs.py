"""`incidents` through each interface, to each format."""

import csv
import json

import httpx
import openpyxl
import pandas
import pytest

import eventlens
from tests.incidents.news import CORPUS, HOSTILE


@pytest.fixture
def news(tmp_path):
    (folder := tmp_path / "news").mkdir()
    (folder / "all.jsonl").write_text("".join(json.dumps(r) + "\n" for r in [*CORPUS, HOSTILE]))
    return folder


@pytest.fixture(scope="module")
def table(detector):
    return detector.incidents([*CORPUS, HOSTILE])


@pytest.fixture(scope="module")
def records(table):
    return json.loads(json.dumps([row.to_dict() for row in table]))


def test_a_pipe_python_and_http_give_the_same_rows(cli, news, records, service):
    assert [row["date"] for row in records] == [
        "1989-05-04",
        "1989-07-03",
        None,
        "1989-09",
        "1990-01-02",
    ]
    assert cli("incidents", news).records == records
    assert httpx.post(f"{service}incidents", json=[*CORPUS, HOSTILE], timeout=60).json() == records
    refused = httpx.post(f"{service}incidents", json=[{"text": "a", "date": "1/2/2020"}])
    assert refused.status_code == 422


def test_the_flat_formats_have_the_same_cells(cli, news, tmp_path, table):
    for name in ("t.csv", "t.xlsx", "t.parquet", "t.geojson"):
        assert cli("incidents", news, "-o", tmp_path / name).status == 0
    features = json.loads((tmp_path / "t.geojson").read_text())["features"]
    frames = [
        pandas.read_csv(tmp_path / "t.csv"),
        pandas.read_excel(tmp_path / "t.xlsx"),
        pandas.read_parquet(tmp_path / "t.parquet").drop(columns="record"),
        pandas.DataFrame(feature["properties"] for feature in features),
        eventlens.to_pandas(table),
    ]
    for frame in frames:
        assert list(frame.columns) == list(frames[0].columns)
        first = frame.iloc[0]
        assert (first["place"], first["killed"], first["disputed"]) == (
            "Huancayo",
            4,
            "killed: 3 or 4",
        )
        assert first["latitude"] == pytest.approx(-12.07, abs=0.02)
        assert frame["killed"].isna().sum() == 4
        assert '"Thursday" at 31:39 of a1 (document date)' in first["evidence"]
    assert features[0]["geometry"]["coordinates"] == pytest.approx([-75.2, -12.07], abs=0.05)


def test_users_text_stays_text(cli, news, tmp_path, table):
    for name in ("t.csv", "t.xlsx"):
        eventlens.write(table, tmp_path / name)
    *_, last = csv.DictReader((tmp_path / "t.csv").open(encoding="utf-8-sig"))
    assert (last["sources"][:3], last["source.title"][:5]) == ("'=H", "'=1+1")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    hostile = "Rebels attacked [red]\x1b[2J the \x1b[31mport."
    assert "\x1b" not in cli("incidents", "-t", hostile, "--to", "view").out
    assert "<script" not in table._repr_html_()


@pytest.mark.parametrize("stored", ["events.jsonl", "events.parquet", "events/"])
def test_stored_results_are_taken_without_running_the_model(
    cli, news, tmp_path, records, stored, monkeypatch
):
    assert cli("detect", news, "-o", f"{tmp_path}/{stored}").status == 0
    monkeypatch.setattr(eventlens.Detector, "pipe", None)
    result = cli("incidents", tmp_path / stored)
    assert "Taking the events" in result.err
    assert [(r["id"], r["actor"], r["counts"]) for r in result.records] == [
        (r["id"], r["actor"], r["counts"]) for r in records
    ]


def test_labels_and_empty_lists_of_events_are_not_taken_for_results(cli, tmp_path):
    (file := tmp_path / "gold.jsonl").write_text(json.dumps(CORPUS[0] | {"events": []}))
    assert len(cli("incidents", file).records) == 1
    assert cli("incidents", file, "--stored").records == []


def test_its_own_output_is_replaced_but_never_read_and_other_files_are_safe(cli, news):
    for _ in range(2):
        assert cli("incidents", news, "-o", news / "table.jsonl").status == 0
    assert len((news / "table.jsonl").read_text().splitlines()) == 5
    (news / "table.jsonl").unlink()
    (mine := news.parent / "mine.csv").write_text("keep")
    cli("incidents", news, "-o", mine).assert_error(2, "--overwrite")
    cli("incidents", news, "-o", news / "t.doc").assert_error(2, ".xlsx")
    cli("incidents", news, "--to", "xlsx").assert_error(2, "Add -o")


def test_a_bad_record_is_named_and_the_rest_is_done(cli, news, tmp_path):
    (news / "bad.jsonl").write_text("{oops\n")
    result = cli("incidents", news, "-o", tmp_path / "t.html", "--no-explain")
    assert result.status == 1
    assert "bad.jsonl:1" in result.err
    assert "bad.jsonl:1" in (tmp_path / "t.html").read_text()
