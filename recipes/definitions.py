"""Writes the two files with which the built-in model makes a type from a definition."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors.numpy import load_file, save

from eventlens.model import folder as files
from eventlens.model.folder import ModelFolder
from eventlens.networks.export import describe, link
from eventlens.networks.graphs.bert import DEFINITIONS, definition_graph
from eventlens.networks.graphs.builder import Builder
from eventlens.networks.network import Network
from eventlens.networks.quantisation import stored_weights
from eventlens.networks.weights import load_pretrained
from eventlens.schemas.space import PREFIX, Space
from eventlens.text.windows import Floats
from recipes.course import batches
from recipes.inventory import GLEN
from recipes.learner import PROJECTED
from recipes.sentences import OTHER, PREDICATE, Sentence
from recipes.setup import Setup

_BACKGROUND, _MOST_OF_A_PREDICATE, _SHARE_OF_OTHERS = 6000, 4, 0.3
_POSITIONS = 258


@torch.no_grad()
def add_definitions(setup: Setup, news: Sequence[Sentence], folder: Path) -> None:
    config = ModelFolder(folder).config
    encoder = load_pretrained(config.encoder, None)[0]
    whole = Network(encoder, msgspec.structs.replace(config, types=(), knows_happened=False))
    arrays = {
        name.replace("tagger.encoder", DEFINITIONS): value.numpy()
        for name, value in stored_weights(whole, int8=True).items()
        if name.startswith("tagger.encoder") and "word_embeddings" not in name
    }
    positions = f"{DEFINITIONS}.embeddings.position_embeddings.weight"
    arrays[positions] = arrays[positions][:_POSITIONS]
    space = dataclasses.asdict(_space(setup, news))
    weights = save(
        arrays | {PREFIX + name: value.astype(np.float16) for name, value in space.items()}
    )
    graph = definition_graph(
        Builder(load_file(folder / files.WEIGHTS) | arrays, {}), encoder.config
    )
    link(graph, (folder / files.WEIGHTS).read_bytes())
    contents = {
        files.DEFINITION_WEIGHTS: weights,
        files.DEFINITION_GRAPH: link(graph, weights, files.DEFINITION_WEIGHTS),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    checksums = config.checksums | {name: files.checksum(folder / name) for name in contents}
    describe(msgspec.structs.replace(config, checksums=checksums), folder)


def _space(setup: Setup, news: Sequence[Sentence]) -> Space:
    learner, labels = setup.learner, setup.labels

    def affine(matrix: torch.Tensor, bias: torch.Tensor) -> Floats:
        return np.ascontiguousarray(torch.cat([matrix, bias[..., None]], -1).numpy())

    kinds, types, roles = learner.kinds, learner.types, learner.roles
    predicate = affine(
        kinds.weight[PREDICATE] - kinds.weight[OTHER], kinds.bias[PREDICATE] - kinds.bias[OTHER]
    )
    sense, word, context = (
        (PROJECTED * each.weight).numpy() for each in (learner.sense, learner.word, learner.context)
    )
    used = [row for rows in labels.type_roles for row in rows]
    return Space(
        setup.centre.numpy(),
        sense,
        word,
        context,
        predicate,
        _background(setup, news, predicate),
        affine(types.map.weight, types.learned(types.bases[learner.ranges[GLEN].start])),
        affine(roles.map.weight, roles.learned(roles.bases[used]).mean(0)),
        roles(torch.tensor(labels.slots)).numpy(),
    )


def _background(setup: Setup, news: Sequence[Sentence], predicate: Floats) -> Floats:
    """Varied words: a few mentions of each predicate, and one each of some other words."""
    found: list[tuple[str, Floats]] = []
    for batch in batches(news):
        rows = [sentence.window.firsts[:-1] for sentence in batch]
        vectors = setup.learner.encode([sentence.window.ids for sentence in batch], rows).numpy()
        for sentence, of_sentence in zip(batch, vectors, strict=True):
            found += zip(sentence.words, of_sentence, strict=False)
    random, kept = np.random.default_rng(0), []
    seen: Counter[str] = Counter()
    for word, vector in (found[number] for number in random.permutation(len(found))):
        seen[word] += 1
        if vector @ predicate[:-1] + predicate[-1] > -1:
            kept += [vector] * (seen[word] <= _MOST_OF_A_PREDICATE)
        elif seen[word] == 1 and random.random() < _SHARE_OF_OTHERS:
            kept.append(vector)
    return np.stack([kept[number] for number in random.permutation(len(kept))[:_BACKGROUND]])
