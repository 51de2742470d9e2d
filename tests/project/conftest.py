import pytest

import eventlens
from eventlens.project import steps
from eventlens.project.storage.ledger import stamp
from eventlens.project.workspace import Workspace
from tests.incidents.news import CORPUS


def documents(records):
    return [eventlens.Document(r["text"], r["id"], extra={"date": r.get("date")}) for r in records]


def row_with(workspace, word):
    [row] = (r for r in workspace.table[1].values() if any(word in m.sentence for m in r.mentions))
    return row


def seen(row):
    return steps.Seen(row.id, stamp(row))


def selection(workspace, name, words):
    start = workspace.library.by_name(name).document.text.index(words)
    return steps.Selection(name, start, start + len(words))


@pytest.fixture
def open_project(tmp_path, monkeypatch):
    """Opens the test's project, having closed it if it was open, and waits until it is read."""
    monkeypatch.setattr("eventlens.project.background._QUIET", 0)
    opened = []

    def open_(records=(), **options):
        while opened:
            opened.pop().close()
        opened.append(workspace := Workspace(tmp_path / "p.eventlens", **options))
        workspace.add(documents(records))
        workspace.start()
        workspace.background.wait()
        assert workspace.background.problem is None
        return workspace

    yield open_
    opened.pop().close()


@pytest.fixture
def workspace(open_project):
    return open_project(CORPUS)
