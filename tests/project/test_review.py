"""A person's steps on rows, and what must never undo them."""

import csv
import sqlite3

import pytest

import eventlens
from eventlens.project import steps
from eventlens.project.storage.file import StorageError
from eventlens.project.storage.ledger import ConflictError, stamp
from eventlens.project.workspace import Workspace
from tests.incidents.news import CORPUS
from tests.project.conftest import documents, row_with, seen, selection


def cells(row):
    return row.type, row.date, row.place, row.actor, row.target, row.counts


def test_a_project_has_the_rows_that_the_command_gives(workspace, detector):
    rows = workspace.table[1]
    assert {row.id: cells(row) for row in detector.incidents(CORPUS)} == {
        id: cells(row) for id, row in rows.items()
    }
    assert workspace.add(documents(CORPUS)).documents == 0


@pytest.mark.parametrize(
    ("cell", "text", "field", "value"),
    [
        ("date", "1989-07", "date", "1989-07"),
        ("date", "2 July 1989", "date", "1989-07-02"),
        ("date", "", "date", None),
        ("actor", "Red Cell; =Blue", "actor", ("Red Cell", "=Blue")),
        ("counts", "two killed; 1,200 injured", "counts", {"killed": 2, "injured": 1200}),
        ("happened", "no", "happened", 0),
        ("place", "Nowhere Much", "place", eventlens.Place(name="Nowhere Much")),
    ],
)
def test_a_cell_is_mended(workspace, cell, text, field, value):
    workspace.take(steps.Mend(seen(row_with(workspace, "Zürich")), cell, text))
    row = row_with(workspace, "Zürich")
    assert (getattr(row, field), row.review) == (value, "edited")


def test_a_place_is_looked_up_and_a_selection_is_evidence(workspace):
    workspace.take(steps.Mend(seen(row_with(workspace, "Zürich")), "place", "Paris, Texas"))
    workspace.take(
        steps.Mend(
            seen(row_with(workspace, "Zürich")),
            "actor",
            selection=selection(workspace, "c", "army "),
        )
    )
    row = row_with(workspace, "Zürich")
    [evidence] = row.evidence["actor"]
    assert (row.place.country, row.actor, evidence.document, evidence.text) == (
        "US",
        ("army",),
        "c",
        "army",
    )
    for cell, text in (("date", "3/4/1989"), ("date", "1989-02-31"), ("counts", "many")):
        with pytest.raises(eventlens.UsageError, match="Write"):
            workspace.take(steps.Mend(seen(row), cell, text))


def test_every_step_is_undone_in_turn(workspace):
    def each_step():
        yield steps.Accept(seen(row_with(workspace, "Cork")))
        yield steps.Reject(seen(row_with(workspace, "Callao")))
        yield steps.Retype(seen(row_with(workspace, "Zürich")), "Attack")
        yield steps.Move(seen(row_with(workspace, "Zürich")), selection(workspace, "b", "bomb"))
        yield steps.Merge([seen(row_with(workspace, word)) for word in ("Zürich", "Cork")])
        yield steps.Split(seen(row_with(workspace, "Huancayo")), [0])
        yield steps.Add(selection(workspace, "c", "denied"), "Protest")
        yield steps.Define("Denial", "Someone denies a report")

    states = []
    for step in each_step():
        states.append(
            (
                {id: (cells(r), r.review) for id, r in workspace.ledger.rows.items()},
                workspace.ledger.labels,
                workspace.ledger.schema,
            )
        )
        workspace.take(step)
        workspace.background.wait()
    assert (len(workspace.ledger.rows), workspace.types.names[-1]) == (5, "Denial")
    for state in reversed(states):
        workspace.take(steps.Undo(workspace.ledger.last_step()[0]))
        ledger = workspace.ledger
        assert (
            {id: (cells(r), r.review) for id, r in ledger.rows.items()},
            ledger.labels,
            ledger.schema,
        ) == state
    workspace.background.wait()
    assert [row.review for row in workspace.table[1].values()] == ["unreviewed"] * 4


def test_a_split_takes_its_cells_along_and_a_merge_joins_them(workspace):
    whole = row_with(workspace, "Huancayo")
    chosen = [n for n, mention in enumerate(whole.mentions) if mention.document == "a0"]
    workspace.take(steps.Split(seen(whole), chosen))
    kept, new = sorted(workspace.ledger.rows.values(), key=lambda row: row.id != whole.id)
    assert (new.counts, kept.counts) == ({"killed": 3, "injured": 5}, {"killed": 4})
    workspace.take(steps.Merge([seen(kept), seen(new)]))
    again = row_with(workspace, "Huancayo")
    assert (again.counts, again.disputed, len(again.sources)) == (whole.counts, whole.disputed, 5)
    assert all(
        again.mentions[e.mention].document == e.document
        for own in again.evidence.values()
        for e in own
    )


def test_no_later_run_or_schema_overwrites_a_verdict(workspace, open_project):
    workspace.take(steps.Accept(seen(row_with(workspace, "Huancayo"))))
    workspace.take(steps.Reject(seen(row_with(workspace, "Cork"))))
    signed = dict(workspace.ledger.rows)
    later = {
        "id": "z",
        "text": "The toll of Thursday's attack in Huancayo rose to nine dead.",
        "date": "1989-05-08",
    }
    for options in ({}, {"schema": "conflict"}, {"schema": "business", "min_score": 0.9}):
        rows = open_project([later], **options).table[1]
        assert {id: rows[id] for id in signed} == signed
        assert not any(
            m.document in ("a0", "d") for id in rows.keys() - signed for m in rows[id].mentions
        )


def test_two_tabs_cannot_silently_overwrite_each_other(workspace):
    before, schema = seen(row_with(workspace, "Cork")), stamp(workspace.ledger.schema)
    answer = steps.Answer(selection(workspace, "c", "denied"), "Protest", False)
    for step in (steps.Mend(before, "date", "1989"), answer, steps.Define("Denial", "A denial")):
        workspace.take(step)
    for step in (steps.Reject(before), answer, steps.Rewrite("[Arrest]", schema), steps.Undo(1)):
        with pytest.raises(ConflictError):
            workspace.take(step)
    with pytest.raises(eventlens.UsageError, match="has it open"):
        Workspace(workspace.file.path)


def test_a_full_disk_gives_a_clear_error_and_changes_nothing(workspace):
    workspace.file.query("VACUUM")
    workspace.file.query("PRAGMA max_page_count = 1")  # SQLite then fails as on a full disk.
    step = steps.Accept(seen(row_with(workspace, "Huancayo")))
    with pytest.raises(StorageError, match=r"disk is full.*Free some space"):
        workspace.take(step)
    assert (workspace.ledger.rows, workspace.ledger.last_step()) == ({}, None)
    workspace.file.query("PRAGMA max_page_count = 100000")
    workspace.take(step)
    assert row_with(workspace, "Huancayo").review == "accepted"


def test_work_can_be_stopped_and_carries_on_after_a_restart(open_project):
    workspace = open_project()
    workspace.background.pause(True)
    workspace.library.add(documents(CORPUS))
    workspace.background.wait()
    assert workspace.table[1] == {}
    assert len(open_project().table[1]) == 4


def test_other_files_and_newer_formats_are_left_alone(workspace, cli, tmp_path):
    (text := tmp_path / "notes.txt").write_text("keep me " * 100)
    cli("serve", "--project", text).assert_error(1, "no project of eventlens")
    assert text.read_text() == "keep me " * 100
    sqlite3.connect(workspace.file.path).execute("PRAGMA user_version = 2")
    cli("export", workspace.file.path).assert_error(1, "newer format 2")


def test_the_command_line_exports_an_open_project(workspace, cli, tmp_path):
    workspace.take(steps.Accept(seen(row_with(workspace, "Huancayo"))))
    workspace.take(steps.Reject(seen(row_with(workspace, "Cork"))))
    path = workspace.file.path
    assert cli("export", path, "-o", tmp_path / "t.csv").status == 0
    rows = list(csv.DictReader((tmp_path / "t.csv").open(encoding="utf-8-sig")))
    assert [(r["review"], r["source.date"][:7]) for r in rows] == [
        ("accepted", "1989-05"),
        ("unreviewed", "1989-07"),
        ("unreviewed", "1989-08"),
    ]
    assert [r["type"] for r in cli("export", path, "--review", "rejected").records] == ["Arrest"]
    assert cli("export", path, "--what", "labels", "-o", tmp_path / "l.jsonl").status == 0
    accepted, rejected = eventlens.read(tmp_path / "l.jsonl", labels=True)
    assert (accepted.labelled, len(accepted.events), rejected.extra["rejected"][0]["text"]) == (
        False,
        1,
        "arrested",
    )
    cli("export", path, "-o", path, "--overwrite").assert_error(2, "also an input")
