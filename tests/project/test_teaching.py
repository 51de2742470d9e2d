import numpy as np
import pytest
from scipy.stats import binomtest

import eventlens
from eventlens.project import steps
from eventlens.project.export import taught_schema
from eventlens.project.questions import standing
from eventlens.project.teaching.teacher import Precision
from tests.project.conftest import selection

SCHEMA = {
    "Layoff": {
        "definition": "An employer dismisses workers",
        "examples": ["Norvex *cut* 900 jobs."],
    },
    "Arrest": {},
}
TEXTS = [
    *(
        f"The {firm} cut {n}00 jobs."
        for n, firm in enumerate(["bank", "airline", "mine", "shop"], 2)
    ),
    *(
        f"The {firm} cut its {what}."
        for firm in ["bank", "airline", "mine"]
        for what in ["prices", "fees", "budget"]
    ),
    "The factory laid off 90 workers.",
    "Police arrested a thief.",
    "Doctors arrested the disease.",
]


@pytest.fixture
def workspace(open_project):
    return open_project(
        [{"id": str(n), "text": text} for n, text in enumerate(TEXTS)], schema=SCHEMA
    )


def score(workspace, number, type=0):
    teacher = workspace.teacher
    at = selection(workspace, str(number), TEXTS[number].split()[2 - type])
    return teacher.scores[teacher.pool.overlapping(number + 1, at.start, at.end), type].max()


def test_verdicts_move_like_words_at_once_and_then_the_table(workspace):
    def found():
        workspace.background.wait()
        return {m.document for row in workspace.table[1].values() for m in row.mentions}

    jobs, fees = score(workspace, 3), score(workspace, 5)
    assert {"3", "5", "8"} <= found()
    for number, holds in ((0, True), (1, True), (4, False), (6, False), (8, False)):
        workspace.take(steps.Answer(selection(workspace, str(number), "cut"), "Layoff", holds))
    assert score(workspace, 5) < fees - 0.1 < jobs - 0.1 < score(workspace, 3)
    assert found() & {"0", "3", "5", "8"} == {"0", "3"}


def test_the_exported_schema_scores_as_the_project_does(workspace, tmp_path):
    before = score(workspace, 15, 1)
    workspace.take(steps.Answer(selection(workspace, "4", "cut"), "Layoff", False))
    workspace.take(steps.Answer(selection(workspace, "15", "arrested"), "Arrest", False))
    assert score(workspace, 15, 1) < before
    (tmp_path / "s.toml").write_text(taught_schema(workspace.ledger))
    detector = eventlens.load(schema=tmp_path / "s.toml")
    for number, type, at in ((7, 0, (12, 15)), (0, 0, (9, 12)), (14, 1, (7, 15)), (15, 1, (8, 16))):
        [event] = detector.explain(TEXTS[number], at=at, type=list(SCHEMA)[type]).events
        assert event.score == pytest.approx(score(workspace, number, type), abs=0.03)


def test_a_question_is_in_doubt_and_is_never_asked_twice(workspace):
    asked = []
    while question := standing(workspace, "Layoff", sampled=False).question:
        assert question.selection not in asked
        asked.append(question.selection)
        workspace.take(steps.Answer(question.selection, "Layoff", "jobs" in question.sentence))
    assert asked[0].document not in ("13", "14", "15")


def test_a_schema_file_keeps_its_comments(open_project, tmp_path):
    (file := tmp_path / "s.toml").write_text(text := "# Ours.\n[Arrest]  # As it is.\n")
    assert open_project(schema=file).ledger.schema == text


def test_no_question_is_about_a_mark(open_project, monkeypatch):
    monkeypatch.setattr("eventlens.project.teaching.pool.LEAST", 0)
    text = "Cuts &amp; more: the bank cut jobs!"
    workspace = open_project([{"id": "a", "text": text}], schema=SCHEMA)
    asked = [text[start:end] for start, end in workspace.teacher.pool.spans]
    assert asked == ["Cuts", "more", "the", "bank", "cut", "jobs"]


def test_a_sample_measures_precision_and_does_not_teach(workspace):
    scores = workspace.teacher.scores.copy()
    while (now := standing(workspace, "Layoff", sampled=True)).question:
        workspace.take(
            steps.Answer(now.question.selection, "Layoff", "its" not in now.question.sentence, True)
        )
    assert (now.precision.checked, now.taught) == (now.found, 0)
    assert 0 < now.precision.right <= now.found
    assert np.array_equal(scores, workspace.teacher.scores)


@pytest.mark.parametrize(("right", "checked"), [(0, 5), (18, 22), (40, 40)])
def test_the_interval_is_wilson_s(right, checked):
    ours = Precision.of(n < right for n in range(checked))
    assert (ours.low, ours.high) == pytest.approx(
        tuple(binomtest(right, checked).proportion_ci(method="wilson")), abs=1e-3
    )


def test_a_type_from_a_selected_word_and_a_fault_in_a_schema(workspace):
    workspace.take(steps.Define("Price_cut", selection=selection(workspace, "4", "cut")))
    workspace.background.wait()
    assert "The bank *cut* its prices." in workspace.ledger.schema
    assert any(row.type == "Price_cut" for row in workspace.table[1].values())
    with pytest.raises(eventlens.UsageError, match="already"):
        workspace.take(steps.Define("Layoff", "Again"))
