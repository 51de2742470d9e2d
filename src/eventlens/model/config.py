"""What a model folder's `model.json` says."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Literal, Self

import msgspec
from tokenizers import Tokenizer

from eventlens.model.layout import Layout
from eventlens.records import SLOTS, Document
from eventlens.text.windows import Window

FORMAT_VERSION = 3


class EventType(msgspec.Struct, frozen=True, omit_defaults=True):
    """One type of event, the roles that its arguments may have, and some of those roles' slots."""

    name: str
    definition: str = ""
    roles: tuple[str, ...] = ()
    slots: dict[str, str] = {}

    def slot_of(self, role: str) -> str | None:
        """A role that has a slot's name needs no entry in `slots`."""
        slot = self.slots.get(role, role.lower())
        return slot if slot in SLOTS else None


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


class ModelConfig(
    msgspec.Struct, frozen=True, kw_only=True, tag_field="architecture", tag="tagger"
):
    """The contents of `model.json` for a plain tagger.

    Another architecture is a subclass with its own tag and fields. It overrides those of the
    methods below in which it differs, and is listed in `ARCHITECTURES`.
    """

    format_version: int = FORMAT_VERSION
    encoder: str
    trigger_layers: int | None = None
    reader_neurons: int | None = None  # In each feed-forward block of the reader, if pruned.
    precision: Literal["int8", "float32"] = "int8"
    int8_grids: dict[str, tuple[float, int]] = {}  # The step and the zero of a matrix's input.
    max_pieces: int
    mask_id: int
    threshold: float = 0.5
    role_threshold: float = 0.3
    knows_happened: bool = False
    fingerprint: str = ""  # Of the training run's data and options.
    about: About = About()
    checksums: dict[str, int] = {}
    types: tuple[EventType, ...]

    NETWORK: ClassVar[str] = "eventlens.networks.tagger:Tagger"
    """Its tagger in PyTorch, which is imported only for training and gradients."""
    TRAINER: ClassVar[str | None] = "eventlens.training.run:train_network"
    """What trains it. None stands for a part of another model, which users do not train."""
    RECURRENT_ENCODER: ClassVar[str | None] = None
    """The kind of LSTM that takes the transformer's place, if one does."""
    SUBFOLDERS: ClassVar[tuple[str, ...]] = ()
    """The names of the model folders that may stand within its own."""
    LEARNS_ARGUMENTS: ClassVar[bool] = True
    FINDS_TRIGGERS: ClassVar[bool] = True
    HAS_WORD_VECTORS: ClassVar[bool] = True

    @classmethod
    def describes(cls, data: dict[str, Any]) -> bool:
        """Whether this is the class for the contents of a `model.json`."""
        return bool(data.get("architecture", "tagger") == cls.__struct_config__.tag)

    @property
    def architecture(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def type_names(self) -> list[str]:
        return [event_type.name for event_type in self.types]

    @property
    def role_names(self) -> list[str]:
        """Every role of any type, in the order of the network's table."""
        return sorted({role for event_type in self.types for role in event_type.roles})

    @property
    def reads_events(self) -> bool:
        """Whether the model has a second stage, for roles or for `happened`."""
        return self.knows_happened or any(event_type.roles for event_type in self.types)

    @property
    def member_names(self) -> tuple[str, ...]:
        """The folders of an ensemble's members. An ensemble has no weights of its own."""
        return ()

    @property
    def reads_labels(self) -> bool:
        """Whether the network is given some of the gold labels, as an oracle."""
        return False

    @property
    def longest_input(self) -> int:
        """The most pieces that the encoder is given at once."""
        return self.max_pieces

    @property
    def why_no_head(self) -> str | None:
        """The reason, if a score is not one linear head's function of one vector."""
        return None

    def common_fields(self) -> dict[str, Any]:
        """The fields that every architecture has."""
        return {name: getattr(self, name) for name in ModelConfig.__struct_fields__}

    def for_tokenizer(self, tokenizer: Tokenizer) -> Self:
        """This config, with the pieces that it needs from a new model's tokenizer."""
        return self

    def lay_out(self, window: Window, focus: int) -> Layout:
        """How a window's pieces are given to the network, to decide on the word `focus`."""
        return Layout()

    def with_labels(self, windows: Iterator[Window], document: Document) -> Iterator[Window]:
        """The windows with the labels that an oracle reads."""
        return windows

    def feature_source(self, folder: Any) -> Callable[[Window], Window] | None:
        """What gives a window the `features` that the network reads, if it reads any."""
        return None

    def runner(self, folder: Any, device: str) -> Any:
        """What runs the model, if a `SingleTagger` does not. It has the same methods."""
        return None

    def joined(self, members: Any, label: int) -> Any:
        """A class's log-probability [...], from that of each member that has it [members, ...]."""
        return members[0]

    def to_dict(self) -> dict[str, Any]:
        """As JSON data, in which every type has all its fields."""
        types = [msgspec.structs.asdict(event_type) for event_type in self.types]
        return {"architecture": self.architecture, **msgspec.structs.asdict(self), "types": types}


ARCHITECTURES: dict[str, type[ModelConfig]] = {}
"""Every config class, by its tag. `eventlens.api.plugins` fills it."""


def register(*classes: type[ModelConfig]) -> None:
    ARCHITECTURES.update((str(kind.__struct_config__.tag), kind) for kind in classes)
