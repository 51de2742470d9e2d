"""TAE's three stages, with the built-in model and its fit, on news that it was not fitted on."""

from statistics import fmean, median

import numpy as np
import pytest
from playwright.sync_api import expect

import eventlens
from benchmarks.common import CHECKS
from eventlens.model.triggers import FIRST_TYPE
from eventlens.tae.neurons import Head, NeuronSubject
from eventlens.tae.paths import path_of
from eventlens.tae.selection import holding

PAPERS = "The train driver was beaten over the head by a thug."


@pytest.fixture(scope="module")
def news(detector):
    documents = detector.explain_all(eventlens.read(CHECKS / "news.jsonl"), method="tae")
    return [(e, e.explanation.structure) for document in documents for e in document.events]


def test_arguments_support_half_of_the_events_through_few_neurons(news):
    assert fmean(bool(structure.support) for event, structure in news if event.arguments) >= 0.5
    paths = [path for _, structure in news for path in structure.support]
    assert max(len(path.neurons) for path in paths) <= 10
    assert median(path.restored for path in paths) >= 0.8


def test_the_kept_neurons_hold_the_score_and_the_type_is_a_candidate(news):
    assert all(s.score >= 0.8 * event.score - 0.001 for event, s in news)
    assert median(len(s.neurons) / s.of for _, s in news) <= 0.25
    assert fmean(event.type in [c.type for c in s.candidates] for event, s in news) >= 0.9
    for event, structure in news:
        assert {n.name for n in structure.neurons} <= {None, event.type, event.text.lower()}


def test_the_papers_sentence_and_its_path_checked_by_patching(detector):
    [event] = detector.explain(PAPERS, method="tae").events
    support, pipeline = event.explanation.structure.support, detector._pipeline
    assert [path.role for path in support] == ["Body_part", "Agent"]
    [window] = pipeline.splitter.windows(PAPERS)
    weight, bias = (pipeline.folder.tensor(f"tagger.head.{name}") for name in ("weight", "bias"))
    for path in support:
        [hidden] = detector.detect(PAPERS, hide=[(path.start, path.end)]).events
        assert path.weight == pytest.approx(event.score - hidden.score, abs=3e-4)
        masked = pipeline.hiding(window, [(path.start, path.end)])
        whole, patched = (pipeline.tag(w).vectors[5].copy() for w in (window, masked))
        neurons = [neuron.index for neuron in path.neurons]
        patched[neurons] = whole[neurons]
        sizes = np.exp(weight @ patched + bias)
        score = sizes[FIRST_TYPE + pipeline.type_index[event.type]] / sizes.sum()
        assert (score - hidden.score) / path.weight == pytest.approx(path.restored, abs=0.01)


def test_a_rival_has_its_own_roles_and_no_support_is_said(detector):
    [event] = detector.explain("Forces took the capital.", method="tae").events
    roles = {c.type: [a.role for a in c.arguments] for c in event.explanation.structure.candidates}
    assert (roles["Conquering"], roles["Getting"]) == (
        ["Conqueror", "Theme"],
        ["Recipient", "Theme"],
    )
    [event] = detector.explain("Arrested", method="tae").events
    assert "the trigger decides" in event.explanation.summary


def test_the_report_draws_the_path(detector, open_page, tmp_path):
    eventlens.write([detector.explain(PAPERS, method="tae")], tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    page.locator(".el-event summary").click()
    expect(page.locator(".el-path .el-from")).to_have_text(
        ["Body_part over the head", "Agent by a thug"]
    )
    expect(page.locator(".el-path .el-to").first).to_contain_text("Bodily_harm")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def planted():
    """Neurons 0 to 2 speak for the one type, with weights 3, 2 and 1. The others do nothing."""
    weight = np.zeros((FIRST_TYPE + 1, 20), np.float32)
    weight[FIRST_TYPE, :3] = 3, 2, 1
    return Head(weight, np.float32([3, -20, 0]), np.zeros(20, np.float32)), np.ones(20, np.float32)


def test_a_path_finds_the_planted_neuron():
    head, whole = planted()
    hidden = whole * (np.arange(20) % 10 != 1)
    path = path_of(head, FIRST_TYPE, whole, hidden)
    assert (path.neurons.tolist(), path.rival, path.restored) == ([1], 0, pytest.approx(1))
    assert path_of(head, FIRST_TYPE, hidden, whole) is None


def test_the_selection_is_the_gates_and_the_fewest_that_hold_the_score():
    head, vector = planted()
    order, size = holding(NeuronSubject(head, vector, FIRST_TYPE), np.arange(20) == 7, 0.8)
    assert order[:size].tolist() == [7, 0, 1]
