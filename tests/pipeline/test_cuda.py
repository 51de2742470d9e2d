"""CUDA against the processor. With a GPU, the other tests of training run on it too."""

import subprocess

import numpy as np
import pytest
import torch

import eventlens
from benchmarks.cuda import in_float32
from eventlens import Settings
from eventlens.model.folder import ModelFolder
from eventlens.model.runtime import onnxruntime
from eventlens.saliency_ed.attribution.attributor import Attributor
from eventlens.saliency_ed.attribution.config import CLASSIFIER
from eventlens.saliency_ed.attribution.gradients import AttributionRequest
from eventlens.saliency_ed.attribution.study import SaliencyStudy
from eventlens.saliency_ed.features import AttributionOptions
from eventlens.training.job import TrainingJob
from tests.incidents.news import CORPUS
from tests.samples import COMMAND, NEWS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        pytest.skip("needs onnxruntime-gpu")
    return in_float32(ModelFolder(), tmp_path_factory.mktemp("cuda") / "model")


def labels(documents):
    return [
        (e.type, e.start, e.end, [(a.role, a.start, a.end) for a in e.arguments])
        for d in documents
        for e in d.events
    ]


def numbers(documents):
    return [
        number
        for d in documents
        for e in d.events
        for number in (e.score, e.happened, *(word.weight for word in e.explanation.words))
    ]


def test_cuda_gives_the_processors_events_and_reasons(model):
    cpu, cuda = (list(eventlens.load(model, device=d).explain_all(NEWS)) for d in ("cpu", "cuda"))
    assert labels(cuda) == labels(cpu) != []
    assert numbers(cuda) == pytest.approx(numbers(cpu), abs=1.5e-4)


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize("schema", [None, "conflict"])
def test_half_precision_gives_the_processors_incidents(schema):
    def cells(device):
        rows = eventlens.load(schema=schema, device=device).incidents(CORPUS, explain=True)
        assert all(mention.explanation for row in rows for mention in row.mentions)
        return [(r.type, r.date, r.place, r.actor, r.target, r.counts) for r in rows]

    assert cells("cuda-half") == cells("cpu") != []


@pytest.mark.parametrize("output", ["events.jsonl", "parts/"])
def test_the_command_finds_cudas_libraries_without_pytorch(model, tmp_path, output):
    eventlens.write(map(eventlens.Document, NEWS), tmp_path / "news.jsonl")
    options = ["--model", model, "--device", "cuda", "--threads", "2", "-o", output]
    result = subprocess.run(
        [*COMMAND, "detect", "news.jsonl", *options], cwd=tmp_path, capture_output=True, check=True
    )
    assert result.stdout == b""
    found = eventlens.read(tmp_path / output, labels=True)
    assert labels(found) == labels(eventlens.load(model).pipe(NEWS))


def test_saliency_is_the_same_on_both(detector, tmp_path):
    documents = list(detector.pipe(NEWS))
    settings = Settings(architecture="saliency-full", start_from="builtin", epochs=5, device="cuda")
    study = SaliencyStudy(TrainingJob(documents, documents, settings), tmp_path)
    folder = ModelFolder(next(tmp_path.glob(f"*/{CLASSIFIER}")))
    questions = [AttributionRequest(e.window, types) for e, types in study.sampled(study.examples)]
    cpu, cuda = (
        np.concatenate([a.signed for own in attributor.attribute(questions) for a in own])
        for attributor in (
            Attributor(folder, AttributionOptions(), None, d) for d in ("cpu", "cuda")
        )
    )
    assert np.abs(cpu).max() > 0.1
    assert cuda == pytest.approx(cpu, abs=1e-3)
