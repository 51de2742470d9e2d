"""Traces the network into ONNX graphs, with ONNX Runtime's int8 kernels in the encoder."""

import copy
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import onnx
import onnxscript.optimizer
import torch
from torch import Tensor, nn

from eventlens.errors import ModelError
from eventlens.learning.network import Network
from eventlens.learning.quantisation import INPUT_LEVELS, input_range, quantise, quantised_modules
from eventlens.learning.reader import best_roles

_OPSET = 23
_PREFIX = "network."
_symbolic: Any = torch.onnx.ops.symbolic


class _Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.scale = map(nn.Buffer, quantise(linear))
        self.bias: Tensor | None = linear.bias

    def forward(self, vectors: Tensor) -> Tensor:
        largest = input_range(vectors)
        step, zero = torch.tensor(1 / INPUT_LEVELS), torch.tensor(128, dtype=torch.uint8)
        levels = _symbolic(
            "QuantizeLinear",
            (vectors / largest, step, zero),
            dtype=torch.uint8,
            shape=vectors.shape,
            version=_OPSET,
        )
        product: Tensor = _symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight, step, self.scale, zero),
            dtype=torch.float32,
            shape=(*vectors.shape[:-1], self.weight.shape[1]),
            version=1,
        )
        result = product * largest
        return result if self.bias is None else result + self.bias


class _Int8Embedding(nn.Module):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.scale = map(nn.Buffer, quantise(table))

    def forward(self, ids: Tensor) -> Tensor:
        look_up = nn.functional.embedding
        return look_up(ids, self.weight).float() * look_up(ids, self.scale[:, None])


class _Lstm(nn.Module):
    """ONNX's own LSTM operator: the exporter would fix the number of words in the graph."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        for name, parameter in lstm.named_parameters():
            self.register_parameter(name, parameter)
        self.size = lstm.hidden_size

    def forward(self, vectors: Tensor) -> tuple[Tensor]:
        # PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        inputs, recurrent, *biases = (
            torch.unflatten(parameter, 0, (4, -1))[[0, 3, 1, 2]].flatten(0, 1)[None]
            for parameter in self.parameters()
        )
        states: Tensor = _symbolic(
            "LSTM",
            (vectors.transpose(0, 1), inputs, recurrent, torch.cat(biases, 1)),
            {"hidden_size": self.size},
            dtype=torch.float32,
            shape=(vectors.shape[1], 1, vectors.shape[0], self.size),
            version=_OPSET,
        )
        return (states.squeeze(1).transpose(0, 1),)


class _TriggerGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.network.tagger.encode(ids, rows)
        return self.network.tagger.classify(vectors).softmax(-1), vectors


class _EventGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network: Any = network

    def forward(self, vectors: Tensor, triggers: Tensor, roles: Tensor) -> tuple[Tensor, ...]:
        reader = self.network.reader
        words = reader.contextualise(vectors[None])
        lengths = torch.full((1,), words.shape[1])
        states, happened = reader.read(words, lengths, torch.zeros_like(triggers[:, 0]), triggers)
        return *best_roles(reader.score_spans(states, lengths, roles)), happened.sigmoid()


def quantised(network: Network) -> Network:
    """A copy whose state holds what a model folder stores. It can be traced but not run."""
    network = copy.deepcopy(network)
    for name, module in quantised_modules(network).items():
        twin = _Int8Linear(module) if isinstance(module, nn.Linear) else _Int8Embedding(module)
        network.set_submodule(name, twin)
    return network


def trigger_graph(network: Network) -> onnx.ModelProto:
    """Pieces and the rows wanted, to class probabilities and vectors of those rows."""
    example = (torch.full((2, 11), 5), torch.zeros(2, 3, dtype=torch.int64))
    return _trace(_TriggerGraph(network), example, [(0, 1), (0, 1)], ["probabilities", "vectors"])


def event_graph(network: Network) -> onnx.ModelProto:
    """One window's vectors and its triggers, to span scores, span roles and `happened`."""
    network = copy.deepcopy(network)
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.LSTM):
            network.set_submodule(name, _Lstm(module))
    example = (
        torch.zeros(11, network.tagger.head.in_features),
        torch.tensor([[0, 1, 0]] * 2),
        torch.zeros(2, 7, dtype=torch.int64),
    )
    return _trace(
        _EventGraph(network), example, [(0,), (0,), (0, 1)], ["scores", "best_roles", "happened"]
    )


def _trace(
    module: nn.Module,
    example: tuple[Tensor, ...],
    free_axes: Sequence[Sequence[int]],
    outputs: list[str],
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), _explaining_failure():
        program: Any = torch.onnx.export(
            module.eval(),
            example,
            dynamic_shapes=tuple(
                dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in free_axes
            ),
            output_names=outputs,
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
    # Folding a transpose into a weight would store the weight a second time.
    onnxscript.optimizer.optimize_ir(program.model, should_fold=_may_fold)
    graph = program.model.graph
    for value in list(graph.initializers.values()):
        value.name = value.name.removeprefix(_PREFIX)
    # The tracer's notes hold stack traces, and so paths of the machine that trained the model.
    for item in (graph, *graph, *graph.inputs, *graph.outputs, *graph.initializers.values()):
        item.metadata_props.clear()
    model: onnx.ModelProto = program.model_proto
    for info in model.graph.value_info:
        del info.metadata_props[:]
    return model


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise ModelError(
            f"PyTorch cannot export this encoder to ONNX ({cause}). Choose another --encoder."
        ) from error


def _may_fold(node: Any) -> bool | None:
    """None leaves the choice to the optimiser."""
    names = [value.name for value in node.inputs if value is not None]
    return False if any(name.startswith(_PREFIX) for name in names) else None
