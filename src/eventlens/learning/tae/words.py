"""DiffMask (De Cao et al., 2020) on words: gates that keep the score with few words visible."""

from collections.abc import Sequence
from itertools import cycle, islice
from statistics import fmean

import torch
from torch import Tensor

from eventlens.data.windows import Floats
from eventlens.detection.pipeline import Pipeline
from eventlens.explanation.gates import gate_logits, word_inputs
from eventlens.learning.gradients import WordScorer
from eventlens.learning.tae import concrete
from eventlens.learning.tae.instances import Instance

STEPS, _EVENTS_A_STEP = 600, 6
# Of the divergence with all gates shut. The trigger alone would meet most fixed bounds.
_BOUND, _SAMPLE = 0.3, 300


def learn_word_gates(pipeline: Pipeline, instances: Sequence[Instance]) -> dict[str, Floats]:
    """A half-open gate mixes its word's embeddings with the mask token's. No label is used."""
    scorer, stream = WordScorer(pipeline.folder), cycle(instances)

    def inputs(instance: Instance) -> Tensor:
        vectors = pipeline.tag(instance.window).vectors[1:-1]
        return torch.from_numpy(word_inputs(vectors, instance.trigger.words.start))

    def one(network: concrete.Network, instance: Instance) -> Tensor:
        window, trigger = instance.window, instance.trigger
        logits = gate_logits(network, inputs(instance)).T
        gated = scorer(window, trigger.words)(concrete.sampled(logits), instance.label).exp()
        context = torch.from_numpy(~window.mask_of(trigger.words))
        share = (concrete.open_chance(logits) * context).mean()
        return torch.stack([share, _divergence(trigger.score, gated[0])])

    def when_shut(instance: Instance) -> float:
        window, words = instance.window, instance.trigger.words
        alone = pipeline.classify(window, window.mask_of(words)[None], [words.start])
        return _divergence(instance.trigger.score, torch.tensor(alone[0, 0, instance.label])).item()

    def losses(network: concrete.Network) -> tuple[Tensor, Tensor]:
        batch = [one(network, instance) for instance in islice(stream, _EVENTS_A_STEP)]
        share, divergence = torch.stack(batch).mean(0)
        return share, divergence

    network = concrete.new_network(inputs(instances[0]).shape[1], 1)
    bound = max(_BOUND * fmean(map(when_shut, instances[:_SAMPLE])), 1e-4)
    # Gates that shut before the multiplier has risen get no gradient to open them again.
    return concrete.learn(network, losses, bound, STEPS, "Word gates", rate=1e-3, log_multiplier=3)


def _divergence(score: float, gated: Tensor) -> Tensor:
    """Only a loss of score counts, or gates would open for the words that speak against it."""
    before, after = (
        torch.distributions.Bernoulli(p.clamp(1e-4, 1 - 1e-4))
        for p in (torch.tensor(score), gated.clamp(max=score))
    )
    return torch.distributions.kl_divergence(before, after)
