"""The tagger's graph, for an encoder of BERT's family. A test holds it to the PyTorch network."""

from typing import Any

import onnx

from eventlens.errors import ModelError
from eventlens.networks.graphs.builder import FLOAT, INT64, Builder

_ENCODER = "tagger.encoder"
DEFINITIONS = "definitions"  # The sentence encoder, which shares the tagger's table of pieces.
_TANH_GELUS = ("gelu_new", "gelu_fast", "gelu_pytorch_tanh")
_COUNTS_FROM_PADDING = ("roberta", "xlm-roberta", "camembert")


def trigger_graph(op: Builder, encoder: Any, layers: int) -> onnx.ModelProto:
    """Pieces and the rows wanted, to those rows' class probabilities and vectors.

    `encoder` is the encoder's config. The head is an input, so the graph holds no types.
    """
    ids, rows = (
        op.input("ids", INT64, "windows", "pieces"),
        op.input("rows", INT64, "windows", "rows"),
    )
    weight = op.input("head_weight", FLOAT, "classes", encoder.hidden_size)
    bias = op.input("head_bias", FLOAT, "classes")
    vectors = _embeddings(op, encoder, ids)
    for number in range(layers):
        own_rows = rows if number == layers - 1 else None
        vectors = layer(op, encoder, f"{_ENCODER}.encoder.layer.{number}", vectors, own_rows)
    vectors = op.widen(vectors)
    logits = op("Add", op("MatMul", vectors, op("Transpose", weight)), bias)
    return op.model(probabilities=(op("Softmax", logits), FLOAT), vectors=(vectors, FLOAT))


def definition_graph(op: Builder, encoder: Any) -> onnx.ModelProto:
    """Pieces, to the mean of their vectors [texts, hidden] from a sentence encoder."""
    vectors = _embeddings(op, encoder, op.input("ids", INT64, "texts", "pieces"), DEFINITIONS)
    for number in range(encoder.num_hidden_layers):
        vectors = layer(op, encoder, f"{DEFINITIONS}.encoder.layer.{number}", vectors)
    return op.model(vectors=(op("ReduceMean", vectors, [1], keepdims=0), FLOAT))


def layer(op: Builder, encoder: Any, name: str, vectors: str, rows: str | None = None) -> str:
    """A transformer layer. With `rows` [windows, rows], only those go on after attention."""
    heads = encoder.num_attention_heads
    projections = (
        op.encoder_linear(f"{name}.attention.self.{k}", vectors) for k in ("query", "key", "value")
    )
    mixed = op("Attention", *projections, q_num_heads=heads, kv_num_heads=heads)
    if rows is not None:
        places = op("Unsqueeze", rows, [-1])
        mixed, vectors = (op("GatherND", value, places, batch_dims=1) for value in (mixed, vectors))
    vectors = _residual(op, encoder, f"{name}.attention.output", mixed, vectors)
    inner = _activation(op, encoder, op.encoder_linear(f"{name}.intermediate.dense", vectors))
    return _residual(op, encoder, f"{name}.output", inner, vectors)


def _embeddings(op: Builder, encoder: Any, ids: str, owner: str = _ENCODER) -> str:
    name, table = f"{owner}.embeddings", f"{_ENCODER}.embeddings.word_embeddings"
    pieces = op("Gather", op.weight(f"{table}.weight"), ids)
    if (scale := f"{table}.scale") in op.weights:
        scales = op("Unsqueeze", op("Gather", op.weight(scale), ids), [-1])
        pieces = op("Mul", op("Cast", pieces, to=FLOAT), scales)
    first = encoder.pad_token_id + 1 if encoder.model_type in _COUNTS_FROM_PADDING else 0
    places = op("Range", first, op("Add", op.size(ids, 1), first), 1)
    pieces = op("Add", pieces, op("Gather", op.weight(f"{name}.token_type_embeddings.weight"), 0))
    pieces = op(
        "Add", pieces, op("Gather", op.weight(f"{name}.position_embeddings.weight"), places)
    )
    vectors = _normalised(op, encoder, name, op.narrow(pieces))
    has_projection = f"{_ENCODER}.embeddings_project.weight" in op.weights
    return (
        op.encoder_linear(f"{_ENCODER}.embeddings_project", vectors) if has_projection else vectors
    )


def _residual(op: Builder, encoder: Any, name: str, inner: str, outer: str) -> str:
    return _normalised(
        op, encoder, name, op("Add", op.encoder_linear(f"{name}.dense", inner), outer)
    )


def _normalised(op: Builder, encoder: Any, name: str, vectors: str) -> str:
    weights = (op.narrow(op.weight(f"{name}.LayerNorm.{kind}")) for kind in ("weight", "bias"))
    return op("LayerNormalization", vectors, *weights, epsilon=encoder.layer_norm_eps)


def _activation(op: Builder, encoder: Any, vectors: str) -> str:
    match encoder.hidden_act:
        case "gelu":
            return op("Gelu", vectors)
        case name if name in _TANH_GELUS:
            return op("Gelu", vectors, approximate="tanh")
        case "relu":
            return op("Relu", vectors)
        case "silu" | "swish":
            return op("Mul", vectors, op("Sigmoid", vectors))
    raise ModelError(
        f"the activation {encoder.hidden_act} is not supported. Choose another --encoder."
    )
