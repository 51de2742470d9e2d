"""Trains the built-in network on a mixture of corpora. A run that is cut off resumes."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from eventlens.networks.dropout import quicken_dropout
from eventlens.training.checkpoint import Checkpoint, TrainingState
from eventlens.training.optimiser import Optimiser, has_bf16, mixed_precision
from recipes.learner import Learner
from recipes.losses import WEIGHTS
from recipes.sentences import Sentence

BATCH_PIECES = 1280
RATES = 3.5e-4, 1.5e-3  # Of the encoder and of the heads.
_AVERAGED = 0.3  # The last share of the steps, over which the weights are averaged.
_AVERAGE_EVERY, _REPORT_SECONDS = 25, 120
_CPU = torch.device("cpu")
_log = logging.getLogger(__name__)

Losses = Callable[[Learner, Sequence[Sentence], np.random.Generator], dict[str, Tensor]]


def batches(sentences: Sequence[Sentence], pieces: int = BATCH_PIECES) -> Iterator[list[Sentence]]:
    """Groups of like length, shortest first, so that little is padding."""
    batch: list[Sentence] = []
    for sentence in sorted(sentences, key=lambda sentence: len(sentence.window.ids)):
        if (len(batch) + 1) * len(sentence.window.ids) > pieces:
            yield batch
            batch = []
        batch.append(sentence)
    yield batch


def mixture(
    sets: Mapping[str, Sequence[Sentence]], passes: Mapping[str, float], rounds: int
) -> list[list[Sentence]]:
    """Shuffled batches. Each of the `rounds` has its share of each set's `passes`."""
    random = np.random.default_rng(rounds)
    parts: list[list[Sentence]] = [[] for _ in range(rounds)]
    for name, times in passes.items():
        size = len(sets[name])
        order = np.concatenate([random.permutation(size) for _ in range(int(times) + 1)])
        for part, numbers in zip(
            parts, np.array_split(order[: int(times * size)], rounds), strict=True
        ):
            part += [sets[name][number] for number in numbers.tolist()]
    mixed = []
    for part in parts:
        grouped = list(batches([part[number] for number in random.permutation(len(part))]))
        mixed += [grouped[number] for number in random.permutation(len(grouped))]
    return mixed


def teach(
    learner: Learner,
    course: Sequence[list[Sentence]],
    losses: Losses,
    checkpoint: Path,
    pace: float,
) -> None:
    """Take a step on each batch, and leave the mean of the last steps' weights in `learner`.

    `pace` multiplies the learning rates.
    """
    quicken_dropout(learner.train())
    optimiser = Optimiser(
        learner, learner.network.pretrained_parameters(), (pace * RATES[0], pace * RATES[1])
    )
    state = Checkpoint(checkpoint, learner, optimiser.adam, TrainingState(str(len(course))), {})
    state.restore()
    precision = torch.bfloat16 if has_bf16(_CPU) else torch.float32
    hook = learner.network.tagger.encoder.embeddings.register_forward_hook(
        lambda _module, _given, vectors: vectors.to(precision)  # Saves a cast at every matrix.
    )
    sums: Counter[str] = Counter()
    reported, first_averaged = time.monotonic(), int(len(course) * (1 - _AVERAGED))
    for step in range(state.progress.step, len(course)):
        random = np.random.default_rng([len(course), step])
        torch.manual_seed(int(random.integers(2**62)))
        with mixed_precision(_CPU):
            terms = losses(learner, course[step], random)
        if not terms:
            continue
        total = torch.stack([WEIGHTS[name] * term for name, term in terms.items()]).sum()
        optimiser.step(total * 32 / BATCH_PIECES, step, len(course))
        sums.update({name: term.item() for name, term in terms.items()} | {"steps": 1})
        count, rest = divmod(step - first_averaged, _AVERAGE_EVERY)
        if count >= 0 and not rest:
            for name, value in learner.state_dict().items():
                state.best.setdefault(name, value.clone()).lerp_(value, 1 / (count + 1))
        if time.monotonic() - reported > _REPORT_SECONDS:
            state.progress.step = step + 1
            state.save()
            means = ", ".join(f"{name} {sums[name] / sums['steps']:.1f}" for name in WEIGHTS)
            _log.info("Step %d of %d: %s", step + 1, len(course), means)
            reported, sums = time.monotonic(), Counter()
    hook.remove()
    learner.eval().load_state_dict(state.best)
