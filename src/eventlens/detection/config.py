"""What a model folder's `model.json` says."""

from typing import Any, Literal

import msgspec

FORMAT_VERSION = 2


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

    def to_dict(self) -> dict[str, Any]:
        """As JSON data, in which every type has all its fields."""
        types = [msgspec.structs.asdict(event_type) for event_type in self.types]
        return msgspec.structs.asdict(self) | {"types": types}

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
