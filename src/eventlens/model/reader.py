"""Runs the event reader, which gives each trigger its arguments and `happened`."""

import math
from collections.abc import Sequence

import numpy as np

from eventlens.model.arguments import EventDetails, Queries, choose_arguments, decode_arguments
from eventlens.model.batches import alike
from eventlens.model.config import ModelConfig
from eventlens.model.runtime import Runtime
from eventlens.model.triggers import Trigger
from eventlens.model.types import TypeSet
from eventlens.text.windows import Floats

Request = tuple[Sequence[Trigger], Floats]
"""A window's triggers, and its vectors [words + 2, hidden] from the tagger."""

_SPANS_AT_ONCE = 100_000  # Bounds the memory that a long sentence full of triggers takes.


def read_events(
    runtime: Runtime, config: ModelConfig, types: TypeSet, requests: Sequence[Request]
) -> list[list[EventDetails]]:
    """For each window, the details of each of its triggers."""
    details: list[list[EventDetails]] = [[] for _ in requests]
    parts = [
        (number, (triggers[start : start + size], vectors))
        for number, (triggers, vectors) in enumerate(requests)
        for size in [max(1, _SPANS_AT_ONCE // (len(vectors) - 2) ** 2)]
        for start in range(0, len(triggers), size)
    ]
    results: dict[int, list[EventDetails]] = {}
    if config.format_version < 3:
        queries = Queries(config)
        results = {n: _read_alone(runtime, config, queries, *p) for n, (_, p) in enumerate(parts)}
    else:
        shapes = ((len(vectors),) for _, (_, vectors) in parts)
        for batch in alike(shapes, runtime.device.batch_pieces):
            found = iter(_read_batch(runtime, config, types, [parts[n][1] for n in batch]))
            results |= {n: [next(found) for _ in parts[n][1][0]] for n in batch}
    for index, (number, _) in enumerate(parts):
        details[number] += results[index]
    return details


def _read_batch(
    runtime: Runtime, config: ModelConfig, types: TypeSet, requests: Sequence[Request]
) -> list[EventDetails]:
    assert types.type_vectors is not None
    assert types.role_vectors is not None
    assert types.role_penalties is not None
    rows = [
        (number, trigger.words.start, trigger.words.stop, trigger.type)
        for number, (triggers, _) in enumerate(requests)
        for trigger in triggers
    ]
    windows, firsts, stops, kinds = np.array(rows, np.int64).T.copy()
    threshold = config.role_threshold
    inputs = {
        "vectors": np.stack([vectors for _, vectors in requests]),
        "windows": windows,
        "firsts": firsts,
        "stops": stops,
        "type_vectors": types.type_vectors[kinds],
        "role_vectors": types.role_vectors[kinds],
        "role_penalties": types.role_penalties[kinds],
        # A role whose logit is lower cannot reach the threshold, even against "no role" alone.
        "least_logit": np.array(math.log(threshold / (1 - threshold + 1e-9) + 1e-30) - 0.01, "f"),
    }
    spans, probabilities, happened = runtime.reader.run(
        ["spans", "probabilities", "happened"], inputs
    )
    scores = probabilities[:, 1:].max(1)
    kept = scores >= threshold
    candidates: list[list[tuple[float, int, int, int]]] = [[] for _ in rows]
    roles = probabilities[kept, 1:].argmax(1).tolist()
    for (event, first, last), score, role in zip(
        spans[kept].tolist(), scores[kept].tolist(), roles, strict=True
    ):
        candidates[event].append((score, first, last, role))
    return [
        EventDetails(choose_arguments(of_event), probability if config.knows_happened else None)
        for of_event, probability in zip(candidates, happened.tolist(), strict=True)
    ]


def span_terms(
    runtime: Runtime, vectors: Floats, trigger: range, type_vector: Floats, roles: Floats
) -> tuple[Floats, Floats]:
    """One event's `features` [words, ...] and `pairs` [first word, last word]. Any `roles` do."""
    inputs = {
        "vectors": vectors[None],
        "windows": np.array([0]),
        "firsts": np.array([trigger.start]),
        "stops": np.array([trigger.stop]),
        "type_vectors": type_vector[None],
        "role_vectors": roles[None],
        "role_penalties": np.zeros((1, len(roles)), np.float32),
        "least_logit": np.array(0, np.float32),
    }
    [features], [pairs] = runtime.reader.run(["features", "pairs"], inputs)
    return features, pairs


def _read_alone(
    runtime: Runtime,
    config: ModelConfig,
    queries: Queries,
    triggers: Sequence[Trigger],
    vectors: Floats,
) -> list[EventDetails]:
    """The graph of a folder of format 1 or 2 takes one window, and scores all of its spans."""
    places, roles = queries(triggers)
    results = runtime.reader.run(None, {"vectors": vectors, "triggers": places, "roles": roles})
    return [
        EventDetails(
            decode_arguments(scores, best_roles, config.role_threshold),
            float(happened) if config.knows_happened else None,
        )
        for scores, best_roles, happened in zip(*results, strict=True)
    ]
