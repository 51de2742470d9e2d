"""Everything that the recipe's steps share: the labels, the frozen vectors and the network."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, load_model, save_model
from torch import Tensor
from torch.nn.functional import normalize

from eventlens.model.config import ModelConfig
from eventlens.model.triggers import FIRST_TYPE
from eventlens.networks.weights import load_pretrained
from eventlens.text.windows import Splitter
from eventlens.training.assembly import MAX_PIECES
from eventlens.training.settings import DEFAULT_ENCODER
from recipes.course import Losses, mixture, teach
from recipes.frozen import Vocabulary, encode
from recipes.inventory import Inventory, records
from recipes.labels import Labels
from recipes.learner import Learner
from recipes.losses import losses
from recipes.news import NEWS
from recipes.prune import prune
from recipes.sentences import Sentence

LAYERS, NEURONS = 5, 768
_RARE_WEIGHT = 0.25  # The power to which a rare type's lack of examples is made up for.
_SAMPLE = 1200


class Setup:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        torch.manual_seed(0)
        encoder, tokenizer, mask_id = load_pretrained(DEFAULT_ENCODER, LAYERS)
        self.inventory = inventory = Inventory(data)
        self.config = ModelConfig(
            encoder=DEFAULT_ENCODER,
            max_pieces=MAX_PIECES,
            mask_id=mask_id,
            knows_happened=True,
            types=tuple(inventory.types),
        )
        self.splitter = Splitter(tokenizer, max_pieces=MAX_PIECES, mask_id=mask_id)
        self.labels = Labels(data, inventory, self.splitter)
        self.sets = self.labels.training()
        words = [word for name in ("maven", "exemplars", "ewt") for word in _words(self.sets[name])]
        news = (word for record in records(data / NEWS) for word in record["text"].lower().split())
        self.vocabulary = Vocabulary([*words, *(word.strip('.,;"()') for word in news)], work)

        views = torch.stack(
            [encode(view, work) for view in zip(*inventory.descriptions, strict=True)]
        )
        self.centre = views.mean((0, 1))  # What all descriptions share says nothing about one.
        texts = [description for _, description in self.labels.roles.rows]
        roles = self.centred(encode(texts, work)) * torch.tensor([*map(bool, texts)])[:, None]
        prune(encoder, self.sample(), NEURONS)
        self.learner = Learner(
            encoder, self.config, inventory, self.centred(views), self.labels.roles, roles
        )

    def centred(self, vectors: Tensor) -> Tensor:
        return normalize(vectors - self.centre, dim=-1)

    def sample(self, hidden: float = 0.1) -> list[Tensor]:
        """Ids [sentences, pieces], with a share of the words hidden, to watch the network on."""
        choose, draw = random.Random(0).sample, np.random.default_rng(0).random
        windows = [
            s.window for name in ("maven", "exemplars") for s in choose(self.sets[name], _SAMPLE)
        ]
        ids = [w.masked(draw(len(w)) >= hidden * 2 * draw(), self.config.mask_id) for w in windows]
        return [torch.from_numpy(np.stack(list(g))) for _, g in groupby(sorted(ids, key=len), len)]

    def trained(self, stage: str) -> bool:
        """Take up the weights of a finished stage, if there are any."""
        if found := (self.work / f"{stage}.safetensors").exists():
            load_model(self.learner.eval(), self.work / f"{stage}.safetensors")
        return found

    def blend(self, stage: str, share: float) -> None:
        """Move the weights that `share` of the way back to those of a finished stage."""
        weights = self.learner.state_dict()
        for name, earlier in load_file(self.work / f"{stage}.safetensors").items():
            weights[name].lerp_(earlier, share)

    def train(
        self,
        stage: str,
        passes: Mapping[str, float],
        rounds: int,
        pace: float = 1.0,
        terms: Losses | None = None,
    ) -> None:
        """`terms` gives the loss. By default it has a term for every label."""
        every = partial(losses, vocabulary=self.vocabulary, class_weights=self.class_weights())
        checkpoint = self.work / f"{stage}.checkpoint.safetensors"
        course = mixture(self.sets, passes, rounds)
        teach(self.learner, course, terms or every, checkpoint, pace)
        save_model(self.learner, str(self.work / f"{stage}.safetensors"))
        checkpoint.unlink(missing_ok=True)

    def class_weights(self) -> Tensor:
        sentences = self.sets["maven"] + self.sets["inferred"]
        seen = Counter(p.senses[0][0] for sentence in sentences for p in sentence.predicates)
        counts = torch.tensor([seen[number] + 1.0 for number in range(len(self.config.types))])
        weights = (counts.mean() / counts).clamp(min=1) ** _RARE_WEIGHT
        return torch.cat([torch.ones(FIRST_TYPE), weights])


def _words(sentences: Sequence[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in sentence.words]
