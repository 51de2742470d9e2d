"""Calibration, and learning from a teacher."""

import numpy as np
import pytest
import torch

from benchmarks.accuracy import calibration_error
from eventlens import Settings
from eventlens.training.assembly import assemble
from eventlens.training.batches import Collator
from eventlens.training.calibration import calibrate, fit_scaling
from eventlens.training.examples import ExampleMaker
from eventlens.training.job import TrainingJob
from eventlens.training.validation import outputs
from tests.toy import toy_documents


@pytest.fixture
def toy(encoder):
    documents, settings = list(toy_documents(200, 0)), Settings(encoder=encoder)
    job = TrainingJob(documents, documents, settings).triggers_only()
    network, config, splitter = assemble(job)
    examples = ExampleMaker(config, splitter, settings)(job.documents)
    return network.eval(), examples, Collator(config, network.pad_id, torch.device("cpu"))


def test_a_known_distortion_is_undone():
    torch.manual_seed(0)
    true = 2 * torch.randn(20_000, 5)
    right = torch.rand(20_000) < true.softmax(-1)[:, 2:].amax(1)
    distorted = 2 * (true - torch.tensor([0.7, 0, 0, 0, 0]))
    assert fit_scaling(distorted, right) == pytest.approx((0.5, 0.7), abs=0.08)


def test_a_network_that_is_sure_and_wrong_is_made_to_doubt(toy):
    network, examples, collate = toy

    def scores():
        return np.concatenate([p[:, 2] for _, p in outputs(network, examples, collate).words])

    classes = np.concatenate([example.classes for example in examples])
    # Every word is taken for a trigger of the first type, whose triggers all have two words.
    with torch.no_grad():
        network.tagger.head.weight.zero_()
        network.tagger.head.bias.copy_(torch.tensor([0, -9, 2, -9]))
    assert scores().mean() > 0.8
    assert (classes == 2).sum() == (classes == 1).sum() > 0
    calibrate(network, outputs(network, examples, collate).words)
    assert scores().mean() < 0.05


def test_calibration_error():
    scores, right = np.array([0.95] * 10 + [0.55] * 30), np.array([1] * 9 + [0] * 16 + [1] * 15)
    assert calibration_error(scores, right) == pytest.approx(0.05)
