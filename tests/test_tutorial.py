"""The tutorial's commands, on toy labels. Only the encoder and its pace differ from a user's."""

import re
import shlex
from pathlib import Path

import eventlens
from tests.toy import toy_documents

TUTORIAL = (Path(__file__).parent.parent / "docs/tutorial.md").read_text("utf-8")


def test_from_a_brat_folder_to_an_explained_model(cli, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    eventlens.write(toy_documents(200, 0), "labels", format="brat")
    eventlens.write(toy_documents(40, 1), "held-out", format="brat")
    Path("articles").mkdir()
    Path("articles/a.txt").write_text("Police opened a mine.")
    quick = f"--encoder {encoder} --epochs 8 --batch-pieces 64 --learning-rate 2e-3".split()
    results = []
    for line in re.findall(r"^eventlens (.*)", TUTORIAL, re.MULTILINE):
        results.append(cli(*shlex.split(line), *quick * line.startswith("train")))
        assert results[-1].status == 0, results[-1].err
    trained, scored, _, why, why_not, _, again = results
    assert "Read 200 documents" in trained.err
    assert "100.0" in scored.out
    assert "Close" in Path("diagnosis.html").read_text("utf-8")
    assert '"shut down" is Close' in why.records[0]["events"][0]["explanation"]["summary"]
    assert why_not.records[0]["events"][0]["detected"] is False
    assert "Read 201 documents" in again.err
