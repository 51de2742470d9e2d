"""The model folder: what its `model.json` says, and the check that its files are whole."""

import os
import re
import shutil
import zlib
from pathlib import Path
from typing import Any, Literal

import msgspec
from tokenizers import Tokenizer

from eventlens.data.windows import Floats, Splitter
from eventlens.errors import ModelError

FORMAT_VERSION = 2
BUILT_IN = Path(__file__).parent.parent / "builtin"

CONFIG = "model.json"
ENCODER = "encoder.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
TRIGGER_GRAPH = "triggers.onnx"
EVENT_GRAPH = "events.onnx"
CARD = "README.md"
EXPLAINERS = "explainers.safetensors"  # Written by `fit`.
FILES = (CONFIG, ENCODER, TOKENIZER, WEIGHTS, TRIGGER_GRAPH, EVENT_GRAPH, CARD, EXPLAINERS)

# An ensemble keeps each member in a folder of its own, with the sentence classifier beside them.
MEMBERS = ("trigger-dependent", "context-dependent", "first", "second")
CLASSIFIER = "sentence-classifier"

RESTORE = "Copy or train the model again; for the built-in model, reinstall eventlens."


class EventType(msgspec.Struct, frozen=True, omit_defaults=True):
    """One type of event and the roles that its arguments may have."""

    name: str
    definition: str = ""
    roles: tuple[str, ...] = ()


class Dataset(msgspec.Struct, frozen=True):
    """Labels that a model was trained on."""

    name: str
    documents: int
    events: int


class About(msgspec.Struct, frozen=True, kw_only=True):
    """What the model card says. Nothing here changes a prediction."""

    name: str = ""
    licence: str = ""
    credit: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    data: tuple[Dataset, ...] = ()
    scores: dict[str, dict[str, float]] = {}
    training: tuple[dict[str, Any], ...] = ()


class Attributing(msgspec.Struct, frozen=True, kw_only=True):
    """How a word's saliency is computed. "paper" is the form that SaliencyED prints."""

    target: Literal["type", "paper"] = "type"
    word_score: Literal["share", "paper"] = "share"
    baseline: Literal["mask", "zero"] = "zero"
    steps: int = 6  # For a detector's features. Figures for people double theirs as needed.


class Features(msgspec.Struct, frozen=True, kw_only=True):
    """What a member of a SaliencyED ensemble has beyond a plain tagger."""

    saliency_embeddings: bool = False
    evidence: Literal["none", "salient", "gold-arguments"] = "none"
    masked_attention: bool = False
    salient_from: float = 0.0  # The paper's λ.
    attribution: Attributing = Attributing()

    @property
    def need_saliency(self) -> bool:
        return self.saliency_embeddings or self.evidence == "salient"


class ModelConfig(msgspec.Struct, frozen=True, kw_only=True):
    """The contents of `model.json`."""

    format_version: int = FORMAT_VERSION
    architecture: str = "tagger"
    encoder: str
    trigger_layers: int | None = None
    reader_neurons: int | None = None  # In each feed-forward block of the reader, if pruned.
    precision: Literal["int8", "float32"] = "int8"
    max_pieces: int
    mask_id: int
    threshold: float = 0.5
    role_threshold: float = 0.3
    knows_happened: bool = False
    members: tuple[str, ...] = ()  # Of an ensemble, which has no weights of its own.
    features: Features | None = None
    pooling: Literal["max", "first"] | None = None  # The sentence classifier's.
    markers: tuple[int, ...] = ()  # DMBERT's two pieces round a candidate.
    fingerprint: str = ""  # Of the training run's data and options.
    about: About = About()
    checksums: dict[str, int] = {}
    types: tuple[EventType, ...]
    candidates: tuple[str, ...] = ()  # DMBERT's; see `layout.candidate_names`.

    @property
    def type_names(self) -> list[str]:
        return [event_type.name for event_type in self.types]

    @property
    def role_names(self) -> list[str]:
        """Every role of any type, in the order of the network's table."""
        return sorted({role for event_type in self.types for role in event_type.roles})

    @property
    def is_oracle(self) -> bool:
        """Whether the network is given gold arguments."""
        return self.features is not None and self.features.evidence == "gold-arguments"

    @property
    def reads_events(self) -> bool:
        """Whether the model has a second stage, for roles or for `happened`."""
        return self.knows_happened or any(event_type.roles for event_type in self.types)


class _Versioned(msgspec.Struct):
    format_version: int


class ModelFolder:
    """A model on disk whose files have been checked."""

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        self.path = BUILT_IN if model is None else _locate(model)
        self.config = _read_config(self.path / CONFIG)
        if not set(self.config.members) <= set(MEMBERS):
            raise ModelError(f"{self.path / CONFIG}: damaged (an unknown member). {RESTORE}")
        self.members = [self._part(self.path / name) for name in self.config.members]
        for name in run_files(self.config):
            file = self.path / name
            if not file.is_file():
                raise ModelError(f"{file}: missing. {RESTORE}")
            if checksum(file) != self.config.checksums.get(name):
                raise ModelError(f"{file}: damaged or cut short. {RESTORE}")

    @property
    def networks(self) -> list["ModelFolder"]:
        """An ensemble's members, or else the model itself."""
        return self.members or [self]

    def classifier(self) -> tuple["ModelFolder", Attributing] | None:
        """The sentence classifier whose saliency the model reads, if it reads any."""
        for network in self.networks:
            if (features := network.config.features) and features.need_saliency:
                return self._part(network.path.resolve().parent / CLASSIFIER), features.attribution
        return None

    @staticmethod
    def _part(path: Path) -> "ModelFolder":
        if not path.is_dir():
            raise ModelError(f"{path}: missing. Copy the ensemble's whole folder.")
        return ModelFolder(path)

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


def run_files(config: ModelConfig) -> list[str]:
    """The files that a model runs from. The sentence classifier runs in PyTorch alone."""
    if config.members:
        return [f"{member}/{CONFIG}" for member in config.members]
    graphs = [TRIGGER_GRAPH] + [EVENT_GRAPH] * config.reads_events
    return [ENCODER, TOKENIZER, WEIGHTS, *([] if config.architecture == CLASSIFIER else graphs)]


def clear(folder: Path) -> None:
    """Remove a model from a folder, and nothing else. It stops being a model first."""
    for name in FILES:
        (folder / name).unlink(missing_ok=True)
    for part in (folder / name for name in (*MEMBERS, CLASSIFIER)):
        if (part / CONFIG).is_file():
            shutil.rmtree(part)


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
    data = file.read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise ModelError(
                f"{file}: format {version} is newer than this release. Upgrade eventlens."
            )
        return msgspec.json.decode(data, type=ModelConfig)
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
