"""Writes a model folder. The graphs point into the weights file, so weights are stored once."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
import numpy as np
import onnx
from onnx.external_data_helper import set_external_data
from safetensors.torch import save
from tokenizers import Tokenizer

from eventlens.atomic import scratch_path
from eventlens.model import folder as files
from eventlens.model.card import model_card
from eventlens.model.config import FORMAT_VERSION, ModelConfig
from eventlens.networks.graphs import bert, reader
from eventlens.networks.graphs.builder import Builder
from eventlens.networks.network import Network
from eventlens.networks.quantisation import grid_of, stored_weights
from eventlens.networks.tagger import Tagger

_SMALL = 4096  # Bytes. ONNX Runtime needs small constants inline to infer shapes.


def export(network: Network, config: ModelConfig, tokenizer: Tokenizer, folder: Path) -> None:
    """Build all files aside, then move them in, so that a failure leaves an older model whole."""
    int8 = config.precision == "int8"
    stored = stored_weights(network, int8=int8)
    grids = {
        name: grid for name, module in network.named_modules() if int8 and (grid := grid_of(module))
    }
    config = msgspec.structs.replace(config, format_version=FORMAT_VERSION, int8_grids=dict(grids))
    weights = save(stored)
    encoder = network.tagger.encoder.config.to_dict()
    encoder.pop("_name_or_path", None)
    contents = {
        files.WEIGHTS: weights,
        files.ENCODER: json.dumps(encoder, indent=1, sort_keys=True).encode() + b"\n",
        files.TOKENIZER: tokenizer.to_str().encode(),
    }
    arrays = {name: value.numpy() for name, value in stored.items()}
    for name, graph in graphs_of(network, config, arrays) if config.FINDS_TRIGGERS else ():
        contents[name] = link(graph, weights)
    with scratch_path(folder) as aside:
        aside.mkdir()
        for name, content in contents.items():
            (aside / name).write_bytes(content)
        checksums = {name: files.checksum(aside / name) for name in contents}
        describe(msgspec.structs.replace(config, checksums=checksums), aside)
        files.clear(folder)
        for name in reversed(files.FILES):  # model.json last: it marks the folder as finished.
            if (aside / name).exists():
                (aside / name).replace(folder / name)


def graphs_of(
    network: Network, config: ModelConfig, weights: Mapping[str, np.ndarray]
) -> Iterator[tuple[str, onnx.ModelProto]]:
    """Each graph with its file's name. Only a tagger that `bert` does not cover is traced."""
    tagger, encoder = network.tagger, network.tagger.encoder.config
    is_plain = tagger.is_bert and type(tagger).encode is Tagger.encode
    if not is_plain:
        from eventlens.networks.graphs import tracing  # The tracer takes seconds to import.

        traceable = tracing.traceable(network, int8=config.precision == "int8")
        yield files.TRIGGER_GRAPH, tracing.trigger_graph(traceable)
    for half in (False, True) if is_plain else (False,):
        graphs = {}
        if is_plain:
            builder = Builder(weights, config.int8_grids, half=half)
            layers = len(tagger.encoder.encoder.layer)
            graphs[files.TRIGGER_GRAPH] = bert.trigger_graph(builder, encoder, layers)
        if network.reader is not None:
            builder = Builder(weights, config.int8_grids, half=half)
            shape = len(network.reader.layers), encoder.hidden_size
            graphs[files.EVENT_GRAPH] = reader.event_graph(builder, encoder, *shape)
        yield from (
            (files.HALF_GRAPHS[name] if half else name, graph) for name, graph in graphs.items()
        )


def describe(config: ModelConfig, folder: Path) -> None:
    """Write `model.json` and the model card that is drawn from it."""
    files.write_config(config, folder)
    (folder / files.CARD).write_bytes(model_card(config).encode())


def link(model: onnx.ModelProto, weights: bytes, name: str = files.WEIGHTS) -> bytes:
    """Replace each tensor that a weights file also holds with its place in that file."""
    data_start = 8 + int.from_bytes(weights[:8], "little")
    header = json.loads(weights[8:data_start])
    for tensor in model.graph.initializer:
        if tensor.name in header and len(tensor.raw_data) > _SMALL:
            start, end = (data_start + offset for offset in header[tensor.name]["data_offsets"])
            if weights[start:end] == tensor.raw_data:
                set_external_data(tensor, name, start, end - start)
                tensor.ClearField("raw_data")
    graph: bytes = model.SerializeToString()
    return graph
