"""The event reader's graph, for a batch of windows. A test holds it to `networks.reader`."""

from typing import Any

import onnx

from eventlens.model.types import IMPOSSIBLE
from eventlens.networks.graphs import bert
from eventlens.networks.graphs.builder import FLOAT, INT64, Builder
from eventlens.networks.reader import FEATURES, INPUT, LONGEST, REACH, WIDTH


def event_graph(op: Builder, encoder: Any, layers: int, hidden: int) -> onnx.ModelProto:
    """The tagger's vectors and some triggers, to their likely spans and `happened`.

    An event has its window, its first word, the word after its last, and its type's vectors.
    The outputs are `spans` [spans, 3], as an event, a first and a last word; `probabilities`
    [spans, 1 + roles], with "no role" first; and `happened` [events]. For fitting new roles, there
    are the `features` [events, words, ...] that a role's vector weighs, and `pairs` [events,
    first word, last word], the part of a span's logit that all roles share.

    A role's vector may go on past its trained length. The rest weighs the mean of the span's own
    word vectors, which tells a user's roles apart by what their words mean.
    """
    vectors = op.input("vectors", FLOAT, "windows", "rows", hidden)
    windows, firsts, stops = (op.input(n, INT64, "events") for n in ("windows", "firsts", "stops"))
    types = op.input("type_vectors", FLOAT, "events", INPUT + WIDTH)
    roles = op.input("role_vectors", FLOAT, "events", "roles", "features")
    penalties = op.input("role_penalties", FLOAT, "events", "roles")
    least = op.input("least_logit", FLOAT)
    if layers:
        vectors = op.narrow(vectors)
        for number in range(layers):
            vectors = bert.layer(op, encoder, f"reader.layers.{number}", vectors)
        vectors = op.widen(vectors)
    vectors = op.columns(vectors, 1, -1, 1)
    states, happened = _states(op, vectors, windows, firsts, stops, types)
    features = op.linear("reader.features", states)
    part = [op.columns(features, 2 + n * FEATURES, 2 + (n + 1) * FEATURES) for n in range(5)]
    further = op("Sub", op("Shape", roles, start=2), [3 * FEATURES])
    of_words = op("Gather", op("Slice", vectors, [0], further, [2]), windows)
    part[2] = op("Concat", part[2], of_words, axis=2)
    spans, probabilities, pairs = _spans(op, features, part, roles, penalties, least)
    return op.model(
        spans=(spans, INT64),
        probabilities=(probabilities, FLOAT),
        happened=(happened, FLOAT),
        features=(op("Concat", *part[:3], axis=2), FLOAT),
        pairs=(pairs, FLOAT),
    )


def _states(
    op: Builder, vectors: str, windows: str, firsts: str, stops: str, types: str
) -> tuple[str, str]:
    """`EventReader.read`: word states [events, words, WIDTH], and `happened` [events]."""
    words = op("Range", 0, op.size(vectors, 1), 1)
    windows_, firsts_, stops_ = (
        op("Unsqueeze", places, [1]) for places in (windows, firsts, stops)
    )
    before = op("Min", op("Sub", words, firsts_), 0)
    after = op("Max", op("Add", op("Sub", words, stops_), 1), 0)
    places = op("Add", op("Clip", op("Add", before, after), -REACH, REACH), REACH)
    trigger = op("GatherND", vectors, op("Concat", windows_, firsts_, axis=1))
    narrow = op("Gather", op.linear("reader.narrow", vectors), windows)
    narrow = op("Add", narrow, op("Unsqueeze", types, [1]))
    about_trigger = op("Unsqueeze", op.linear("reader.about_trigger", trigger), [1])
    states = op("Add", op.columns(narrow, 0, INPUT), about_trigger)
    states = op("Add", states, op("Gather", op.weight("reader.positions.weight"), places))
    lower = _both_ways(op, "reader.recurrent.0", op("Transpose", states, perm=[1, 0, 2]))
    states = op("Add", lower, _both_ways(op, "reader.recurrent.1", lower))
    states = op("Transpose", states, perm=[1, 0, 2])
    seen = op("Concat", trigger, op("GatherND", states, firsts_, batch_dims=1), axis=1)
    logit = op.linear("reader.happened.2", op("Gelu", op.linear("reader.happened.0", seen)))
    mixed = op("Add", op.linear("reader.mix", states), op.columns(narrow, INPUT, INPUT + WIDTH))
    return op("Gelu", mixed), op("Sigmoid", op("Squeeze", logit, [1]))


def _both_ways(op: Builder, name: str, vectors: str) -> str:
    """An LSTM in each direction, from [words, events, inputs] to [words, events, WIDTH]."""

    def stacked(part: str, *last_axis: int) -> str:
        ways = (op.weight(f"{name}.{way}.{part}_l0") for way in ("forwards", "backwards"))
        gates = op("Reshape", op("Concat", *ways, axis=0), [2, 4, -1])
        # PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        return op("Reshape", op("Gather", gates, [0, 3, 1, 2], axis=1), [2, 2 * WIDTH, *last_axis])

    weights = stacked("weight_ih", -1), stacked("weight_hh", -1)
    biases = op("Concat", stacked("bias_ih"), stacked("bias_hh"), axis=1)
    states = op(
        "LSTM", vectors, *weights, biases, hidden_size=WIDTH // 2, direction="bidirectional"
    )
    return op("Reshape", op("Transpose", states, perm=[0, 2, 1, 3]), [0, 0, WIDTH])


def _spans(
    op: Builder, features: str, part: list[str], roles: str, penalties: str, least: str
) -> tuple[str, ...]:
    """`EventReader.score_spans`, for only the spans in which some role can reach `least`.

    No role's logit is above the sum of the best that any role has for each of its terms. That
    bound takes one number a span, where the logits take one for each role, and few spans pass it.
    """
    by_role = op("Transpose", roles, perm=[0, 2, 1])
    # Each of these is [events, words, roles].
    first, last, inside = (
        op("MatMul", part[n], op.columns(by_role, n * FEATURES, stop, 1))
        for n, stop in enumerate([FEATURES, 2 * FEATURES, 2**31])
    )
    penalties = op("Unsqueeze", penalties, [1])
    first = op("Add", first, penalties)

    words = op("Range", 0, op.size(features, 1), 1)
    gap = op("Sub", words, op("Unsqueeze", words, [1]))
    lengths = op("Squeeze", op.weight("reader.lengths.weight"), [1])
    lengths = op("Gather", lengths, op("Clip", gap, 0, LONGEST))
    lengths = op("Where", op("GreaterOrEqual", gap, 0), lengths, IMPOSSIBLE)
    share = op("Reciprocal", op("Cast", op("Add", op("Abs", gap), 1), to=FLOAT))

    def across(column: str) -> str:
        return op("Transpose", column, perm=[0, 2, 1])

    def best(terms: str) -> str:
        return op("ReduceMax", terms, [2])

    pair = op("MatMul", op("Mul", part[3], FEATURES**-0.5), across(part[4]))
    pair = op(
        "Add", op("Add", pair, op.columns(features, 0, 1)), across(op.columns(features, 1, 2))
    )
    pair = op("Add", pair, lengths)  # [events, first word, last word]

    best_inside = best(op("Add", inside, penalties))
    best_inside = op("Max", best_inside, IMPOSSIBLE / 100)  # A type may have no role at all.
    best_total = op("CumSum", best_inside, 1)
    bound = op("Mul", op("Sub", across(best_total), op("Sub", best_total, best_inside)), share)
    bound = op("Add", op("Add", bound, best(first)), across(best(op("Add", last, penalties))))
    spans = op("Transpose", op("NonZero", op("Greater", op("Add", bound, pair), least)))

    at_first, at_last = (op("Gather", spans, [0, n], axis=1) for n in (1, 2))
    total = op("CumSum", inside, 1)
    before = op("Sub", op("GatherND", total, at_first), op("GatherND", inside, at_first))
    own_share = op("Unsqueeze", op("GatherND", share, op.columns(spans, 1, 3)), [1])
    logits = op("Mul", op("Sub", op("GatherND", total, at_last), before), own_share)
    ends = op("Add", op("GatherND", first, at_first), op("GatherND", last, at_last))
    logits = op("Add", op("Add", logits, ends), op("Unsqueeze", op("GatherND", pair, spans), [1]))
    return spans, op("Softmax", op("Pad", logits, [0, 1, 0, 0])), pair
