"""Groups examples of like length into padded tensors, hiding words at random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from eventlens.model.arguments import Queries
from eventlens.model.config import ModelConfig
from eventlens.model.triggers import IGNORED
from eventlens.networks.padding import padded
from eventlens.text.windows import Ints
from eventlens.training.examples import ANY_TYPE_INDEX, EventTarget, Example


@dataclass(frozen=True, slots=True)
class EventBatch:
    """The event reader's inputs and targets."""

    targets: list[EventTarget]
    sentences: Tensor  # [events], the window that each event is in
    triggers: Tensor  # [events, 3]
    roles: Tensor  # [events, roles]


@dataclass(frozen=True, slots=True)
class Batch:
    """Windows padded to one length."""

    ids: Tensor  # [windows, pieces]
    attended: Tensor  # [windows, pieces], false on padding
    rows: Tensor  # [windows, words + 2]
    lengths: Tensor  # [windows], in words
    classes: Tensor  # [windows, words]
    events: EventBatch | None
    marks: Tensor | None  # [windows, pieces, 3]


def group(
    examples: Sequence[Example], pieces: int, random: np.random.Generator
) -> list[list[Example]]:
    """Shuffled groups of about `pieces` pieces, each of like lengths so that little is padding.

    Windows whose labels teach triggers are kept apart from the others, and those by their task,
    so that a stage of the network seldom runs for nothing.
    """
    kinds = np.array([_kind(example) for example in examples])
    lengths = np.array([len(example.window.ids) for example in examples])
    groups: list[list[Example]] = []
    kind = None
    for index in np.lexsort((lengths + random.random(len(lengths)), kinds)).tolist():
        if kinds[index] != kind or (len(groups[-1]) + 1) * lengths[index] > pieces:
            groups.append([])
        kind = kinds[index]
        groups[-1].append(examples[index])
    return [groups[index] for index in random.permutation(len(groups))]


def _kind(example: Example) -> int:
    return 0 if example.teaches_triggers else example.stages


class Collator:
    """Makes the tensors of one group."""

    def __init__(self, config: ModelConfig, pad_id: int, device: torch.device) -> None:
        self._config, self._pad_id, self._device = config, pad_id, device
        self._queries = Queries(config)

    def __call__(
        self, examples: Sequence[Example], random: np.random.Generator, masking: float = 0.0
    ) -> Batch:
        examples = [self._hide(example, random, masking) for example in examples]
        windows = [example.window for example in examples]
        layouts = [self._config.lay_out(window, window.owned.start) for window in windows]
        ids = [layout.arrange(w.ids) for layout, w in zip(layouts, windows, strict=True)]
        marks = [layout.marks for layout in layouts if layout.marks is not None]
        return Batch(
            self._pad(ids, self._pad_id),
            self._pad([np.ones_like(row) for row in ids], 0).bool(),
            self._pad([window.rows for window in windows], 0),
            self._tensor([len(window) for window in windows]),
            self._pad([example.classes for example in examples], IGNORED),
            self._events(examples, random),
            self._pad(marks, 0) if marks else None,
        )

    def _hide(self, example: Example, random: np.random.Generator, masking: float) -> Example:
        """Explanations hide anything from one word to all but one, so the rate is drawn evenly.

        Triggers are hidden as often as other words; otherwise being visible would give them away.
        """
        window = example.window
        if not example.teaches_triggers or random.random() >= masking:
            return example
        visible = random.random(len(window)) >= random.random()
        masked = replace(window, ids=window.masked(visible, self._config.mask_id))
        return Example(masked, np.where(visible, example.classes, IGNORED), [])

    def _events(
        self, examples: Sequence[Example], random: np.random.Generator
    ) -> EventBatch | None:
        targets = [target for example in examples for target in example.events]
        if not targets:
            return None
        # An untyped event gets a random type, which teaches that `happened` holds for any.
        triggers, roles = self._queries(
            [
                target.trigger._replace(type=int(random.integers(len(self._config.types))))
                if target.trigger.type == ANY_TYPE_INDEX
                else target.trigger
                for target in targets
            ]
        )
        sentences = [index for index, example in enumerate(examples) for _ in example.events]
        return EventBatch(
            targets, self._tensor(sentences), self._tensor(triggers), self._tensor(roles)
        )

    def _pad(self, rows: Sequence[Ints], value: int) -> Tensor:
        return padded(rows, value).to(self._device)

    def _tensor(self, values: Sequence[int] | Ints) -> Tensor:
        return torch.as_tensor(values, device=self._device)
