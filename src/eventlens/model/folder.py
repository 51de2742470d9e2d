"""The model folder: where it is, its files, and the check that they are whole."""

import os
import re
import shutil
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer

from eventlens.errors import ModelError
from eventlens.model.config import ARCHITECTURES, FORMAT_VERSION, ModelConfig
from eventlens.model.triggers import Trigger
from eventlens.model.types import TypeSet
from eventlens.records import NearExample
from eventlens.text.windows import Floats, Splitter, Window

BUILT_IN = Path(__file__).parent.parent / "builtin"

CONFIG = "model.json"
ENCODER = "encoder.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
TRIGGER_GRAPH = "triggers.onnx"
EVENT_GRAPH = "events.onnx"
HALF_GRAPHS = {TRIGGER_GRAPH: "triggers-half.onnx", EVENT_GRAPH: "events-half.onnx"}
CARD = "README.md"
EXPLAINERS = "explainers.safetensors"  # Written by `fit`.
LABEL_COUNTS = "label-counts.json"
# Only a model that can read a definition has these two.
DEFINITION_GRAPH, DEFINITION_WEIGHTS = "definitions.onnx", "definitions.safetensors"
FILES = (
    *(CONFIG, ENCODER, TOKENIZER, WEIGHTS, TRIGGER_GRAPH, EVENT_GRAPH),
    *(*HALF_GRAPHS.values(), CARD, EXPLAINERS, LABEL_COUNTS, DEFINITION_GRAPH, DEFINITION_WEIGHTS),
)

RESTORE = "Copy or train the model again; for the built-in model, reinstall eventlens."


class ModelFolder:
    """A model on disk whose files have been checked."""

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        self.path = BUILT_IN if model is None else _locate(model)
        # What finds it again from another process: None for the built-in one, a hub name, a path.
        local = model is not None and Path(model).is_dir()
        self.name = None if model is None else str(self.path.resolve() if local else model)
        self.config = _read_config(self.path / CONFIG)
        self.members = [part(self.path / name) for name in self.config.member_names]
        self.check(run_files(self.config))

    def check(self, names: Iterable[str]) -> None:
        """Raise unless these files are whole."""
        for name in names:
            file = self.path / name
            if not file.is_file():
                raise ModelError(f"{file}: missing. {RESTORE}")
            if checksum(file) != self.config.checksums.get(name):
                raise ModelError(f"{file}: damaged or cut short. {RESTORE}")

    @property
    def networks(self) -> list[ModelFolder]:
        """An ensemble's members, or else the model itself."""
        return self.members or [self]

    @property
    def stored(self) -> ModelFolder:
        """The model with the types that it was trained on, and not those of a schema."""
        return self

    @cached_property
    def types(self) -> TypeSet:
        return TypeSet.stored(self.config, self.tensor)

    def near_examples(self, trigger: Trigger, vectors: Floats) -> tuple[NearExample, ...]:
        """The examples of a schema's type that are most like a trigger, by its window's vectors."""
        return ()

    def joined(self, window: Window, triggers: list[Trigger]) -> list[Trigger]:
        """A window's triggers, with those that are one phrase made one."""
        return triggers

    def tensor(self, name: str) -> Floats:
        """One of the weights that are stored in float32, such as the head's."""
        from safetensors import safe_open

        with safe_open(self.path / WEIGHTS, "numpy") as weights:
            tensor: Floats = weights.get_tensor(name)
        return tensor

    def splitter(self) -> Splitter:
        """The model's way of cutting text."""
        if self.members:
            return self.members[0].splitter()
        tokenizer = Tokenizer.from_file(str(self.path / TOKENIZER))
        return Splitter(tokenizer, max_pieces=self.config.max_pieces, mask_id=self.config.mask_id)


def part(path: Path) -> ModelFolder:
    """A model folder within an ensemble's."""
    if not path.is_dir():
        raise ModelError(f"{path}: missing. Copy the ensemble's whole folder.")
    return ModelFolder(path)


def run_files(config: ModelConfig) -> list[str]:
    """The files that a model runs from. One that finds no triggers runs in PyTorch alone."""
    if config.member_names:
        return [f"{member}/{CONFIG}" for member in config.member_names]
    graphs = [TRIGGER_GRAPH] + [EVENT_GRAPH] * config.reads_events
    graphs += [name for name in HALF_GRAPHS.values() if name in config.checksums]
    return [ENCODER, TOKENIZER, WEIGHTS, *(graphs if config.FINDS_TRIGGERS else [])]


def subfolders() -> list[str]:
    """The names that any architecture gives the model folders within its own."""
    return sorted({name for kind in ARCHITECTURES.values() for name in kind.SUBFOLDERS})


def clear(folder: Path) -> None:
    """Remove a model from a folder, and nothing else. It stops being a model first."""
    for name in FILES:
        (folder / name).unlink(missing_ok=True)
    for inner in (folder / name for name in subfolders()):
        if (inner / CONFIG).is_file():
            shutil.rmtree(inner)


def write_config(config: ModelConfig, folder: Path) -> None:
    """Write `model.json`."""
    (folder / CONFIG).write_bytes(
        msgspec.json.format(msgspec.json.encode(config), indent=1) + b"\n"
    )


def checksum(file: Path) -> int:
    """CRC-32: enough to notice damage, and quick enough to run at every start."""
    value = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            value = zlib.crc32(block, value)
    return value


def _read_config(file: Path) -> ModelConfig:
    if not file.is_file():
        raise ModelError(f"{file}: missing. Name a folder that `eventlens train` has finished.")
    try:
        data = msgspec.json.decode(file.read_bytes(), type=dict[str, Any])
        if (version := msgspec.convert(data.get("format_version"), int)) > FORMAT_VERSION:
            raise ModelError(
                f"{file}: format {version} is newer than this release. Upgrade eventlens."
            )
        # A later architecture may describe some folders that have an earlier one's tag.
        kind = next(
            (kind for kind in reversed(ARCHITECTURES.values()) if kind.describes(data)), None
        )
        if kind is None:
            raise ModelError(f"{file}: its architecture is unknown here. Upgrade eventlens.")
        return msgspec.convert(data | {"architecture": kind.__struct_config__.tag}, kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ModelError(f"{file}: damaged ({error}). {RESTORE}") from None


def _locate(model: str | os.PathLike[str]) -> Path:
    path = Path(model)
    if path.is_dir():
        return path
    # A mistyped local path should not become a request to a server.
    hub_name = isinstance(model, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model)
    if not hub_name or path.parent.exists():
        raise ModelError(
            f"{path}: no such model folder. Check the path, or omit it for the built-in model."
        )

    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(model), allow_patterns=[f"*{name}" for name in FILES]))
    except Exception as error:  # The hub client raises from several unrelated families.
        raise ModelError(
            f"{model}: neither a folder nor a model that the Hugging Face hub gives "
            f"({type(error).__name__}). Check the name and the connection."
        ) from None
