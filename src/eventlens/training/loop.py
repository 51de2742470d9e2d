"""The one training loop."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from eventlens.errors import UsageError
from eventlens.model.config import ModelConfig
from eventlens.networks.dropout import quicken_dropout
from eventlens.networks.network import Network
from eventlens.networks.quantisation import rounded
from eventlens.progress import progress_bar
from eventlens.training.batches import Collator, group
from eventlens.training.calibration import calibrate
from eventlens.training.checkpoint import Checkpoint, TrainingState
from eventlens.training.examples import Example
from eventlens.training.objective import class_weights, loss, run
from eventlens.training.optimiser import Optimiser, has_bf16, mixed_precision
from eventlens.training.settings import TrainingSettings
from eventlens.training.validation import Validation, outputs, validate

_SAVE_EVERY_SECONDS = 120
_INT8_MAY_COST = 1.0  # Points on dev, beyond two sentences' worth of noise.
_log = logging.getLogger(__name__)


class TrainingResult(NamedTuple):
    """How a run ended. `best_epoch` counts from 1, and `validation` is that epoch's."""

    epochs: int
    best_epoch: int
    validation: Validation
    precision: str


def fit(
    network: Network,
    config: ModelConfig,
    examples: Sequence[Example],
    dev: Sequence[Example],
    *,
    settings: TrainingSettings,
    checkpoint_path: Path,
    fingerprint: str,
    choose: bool = True,
) -> TrainingResult:
    """Train, and leave in `network` the best epoch's weights or, unless it may `choose`, the last.

    Every step seeds itself, so a resumed run ends exactly as an unbroken one does.
    """
    device = choose_device(settings.device)
    quicken_dropout(network.to(device))
    collate = Collator(config, network.pad_id, device)
    weights = class_weights(examples, network.tagger.head.out_features, settings.rare_weight).to(
        device
    )
    optimiser = _optimiser(network, settings)
    state = Checkpoint(checkpoint_path, network, optimiser.adam, TrainingState(fingerprint), {})
    bf16 = has_bf16(device)

    def epoch_groups(epoch: int) -> list[list[Example]]:
        return group(examples, settings.batch_pieces, np.random.default_rng([settings.seed, epoch]))

    per_epoch = len(epoch_groups(0))
    # Small data needs more passes to give the heads enough steps, and many roles need more still.
    enough = max(800, 8 * len(config.role_names))
    epochs = settings.epochs or min(30, max(4, math.ceil(enough / per_epoch)))
    steps = epochs * per_epoch
    if state.restore():
        _log.info("Resuming at step %d of %d.", state.progress.step, steps)
    _log.info("Training for %d epochs on %s in %s.", epochs, device, "bf16" if bf16 else "fp32")
    progress, saved = state.progress, time.monotonic()

    with progress_bar(steps, "Training", "step", done=progress.step) as bar:
        for epoch in range(len(progress.history), epochs):
            network.train()
            network.tagger.train(not settings.freeze_triggers)
            for members in epoch_groups(epoch)[progress.step - epoch * per_epoch :]:
                random = np.random.default_rng([settings.seed, epoch, progress.step])
                torch.manual_seed(int(random.integers(2**62)))
                batch = collate(members, random, settings.masking)
                with mixed_precision(device):
                    output = run(network, batch)
                total = loss(network, output, batch, weights) * 32 / settings.batch_pieces
                optimiser.step(total, progress.step, steps)
                progress.step += 1
                bar.update()
                if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
                    state.save()
                    saved = time.monotonic()

            scored = choose or epoch + 1 == epochs
            result = (
                validate(network, dev, collate, choose=choose) if scored else Validation({}, {})
            )
            progress.history.append(result)
            if scored and _best_epoch(progress.history) == epoch:
                state.best = {
                    name: value.to("cpu", copy=True) for name, value in network.state_dict().items()
                }
            if time.monotonic() - saved > _SAVE_EVERY_SECONDS / 12:  # Not after a moment's work.
                state.save()
                saved = time.monotonic()
            bar.clear()
            scores = ", ".join(f"{task} {score:.1f}" for task, score in result.scores.items())
            if choose:
                _log.info("Epoch %d of %d, on dev: %s", epoch + 1, epochs, scores)

    network.eval().load_state_dict(state.best)
    best = _best_epoch(progress.history)
    precision, result = settings.precision, progress.history[best]
    can_calibrate = choose and network.tagger.CAN_CALIBRATE and not settings.freeze_triggers
    if settings.calibrate and can_calibrate:
        calibrate(network, outputs(network, dev, collate).words)
        result = validate(network, dev, collate)
    if precision == "auto" and settings.freeze_triggers:
        precision = config.precision
    elif precision == "auto":
        # Large encoders have a few huge activations, which leave the others too few of 8 bits.
        cost = result.quality - validate(rounded(network), dev, collate, choose=choose).quality
        precision = "int8" if cost <= _INT8_MAY_COST + 200 / len(dev) else "float32"
    network.cpu()
    return TrainingResult(epochs, best + 1, result, precision)


def _best_epoch(history: Sequence[Validation]) -> int:
    """The index of the epoch to keep: the best on dev, and of equals the latest."""
    return max(range(len(history)), key=lambda epoch: (history[epoch].quality, epoch))


def _optimiser(network: Network, settings: TrainingSettings) -> Optimiser:
    # Frozen piece embeddings keep words that training never sees close to those that it does.
    network.tagger.encoder.get_input_embeddings().requires_grad_(False)
    if settings.freeze_triggers:
        network.tagger.requires_grad_(False)
    small = network.tagger.encoder.config.hidden_size <= 384
    rates = settings.learning_rate or (2e-4 if small else 5e-5), settings.head_learning_rate
    return Optimiser(network, network.pretrained_parameters(), rates)


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise UsageError("PyTorch finds no CUDA device. Use --device cpu, or install a CUDA build.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
