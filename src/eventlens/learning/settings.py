"""The options of training and of fitting explainers. Importing them needs no PyTorch."""

from typing import Any

import msgspec

from eventlens.detection.config import Attributing
from eventlens.detection.folder import ModelFolder
from eventlens.errors import UsageError, unknown

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
DEFAULT_LAYERS = 6  # Of the default encoder; any other is kept whole.
SAMPLE = 20  # Sentences a type, for its saliency.
COMPARED = 100  # Events, by `compare`.
BUILT_IN_NAME = "builtin"
ENSEMBLES = ("saliency-split", "saliency-full")
ARCHITECTURES = ("tagger", "crf", "lstm", "lstm-cnn", "dmbert", *ENSEMBLES)
CHOICES = {
    "architecture": ARCHITECTURES,
    "precision": ("auto", "int8", "float32"),
    "device": ("auto", "cpu", "cuda"),
    "split": ("saliency", "random", "count", "dev-f1", "none"),
    "evidence": ("salient", "gold-arguments", "none"),
    "saliency_target": ("type", "paper"),
    "pooling": ("max", "first"),
    "word_score": ("share", "paper"),
    "baseline": ("zero", "mask"),
}
_OF_ENSEMBLES = (
    "split",
    "saliency_embeddings",
    "evidence",
    "masked_attention",
    "saliency_target",
    "pooling",
    "word_score",
    "baseline",
)


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """How to train. `docs/training.md` explains each option."""

    encoder: str | None = None
    architecture: str = "tagger"
    layers: int | None = None
    trigger_layers: int | None = None
    start_from: str | None = None
    freeze_triggers: bool = False
    partial_triggers: bool = True
    epochs: int | None = None
    learning_rate: float | None = None
    head_learning_rate: float = 2e-3
    batch_pieces: int = 512
    masking: float = 0.15
    rare_weight: float = 0.25
    calibrate: bool = True
    precision: str = "auto"
    seed: int = 0
    device: str = "auto"
    split: str = "saliency"
    saliency_embeddings: bool | None = None
    evidence: str | None = None
    masked_attention: bool = False
    saliency_target: str = "type"
    pooling: str = "max"
    word_score: str = "share"
    baseline: str = "zero"

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in known:
                raise unknown(name.replace("_", " "), value, known)
        for name, default in _defaults().items():
            if self.architecture not in ENSEMBLES and getattr(self, name) != default:
                raise UsageError(
                    f"--{name.replace('_', '-')} is an option of SaliencyED. "
                    f"Drop it, or add --architecture {' or '.join(ENSEMBLES)}."
                )
        for name in (
            "layers",
            "trigger_layers",
            "epochs",
            "learning_rate",
            "head_learning_rate",
            "batch_pieces",
        ):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise UsageError(f"{name} is {value}. Give a number above 0.")
        for name in ("masking", "rare_weight"):
            if not 0 <= getattr(self, name) <= 1:
                raise UsageError(f"{name} is {getattr(self, name)}. Give a number from 0 to 1.")
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"seed is {self.seed}. Give a number from 0 to {2**32 - 1}.")
        if self.start_from is not None and (self.encoder or self.layers or self.trigger_layers):
            raise UsageError(
                "--start-from has its own encoder. Drop --encoder, --layers and --trigger-layers."
            )
        if self.freeze_triggers and self.start_from is None:
            raise UsageError("--freeze-triggers needs a trained detector. Add --start-from MODEL.")
        if self.freeze_triggers and self.architecture in (*ENSEMBLES, "dmbert"):
            raise UsageError(f"{self.architecture} must learn triggers. Drop --freeze-triggers.")

    @property
    def attributing(self) -> Attributing:
        options = {"target": self.saliency_target, "word_score": self.word_score}
        return msgspec.convert(options | {"baseline": self.baseline}, Attributing)

    def starting_model(self) -> ModelFolder | None:
        if self.start_from is None:
            return None
        return ModelFolder(None if self.start_from == BUILT_IN_NAME else self.start_from)

    def of_member(self, **changes: Any) -> "Settings":
        """The options of one of an ensemble's networks."""
        return msgspec.structs.replace(self, architecture="tagger", **_defaults() | changes)

    def in_effect(self) -> dict[str, Any]:
        """The options that have a value and bear on this architecture."""
        return {
            name: value
            for name, value in msgspec.structs.asdict(self).items()
            if value is not None and (self.architecture in ENSEMBLES or name not in _OF_ENSEMBLES)
        }


class FitSettings(msgspec.Struct, frozen=True, kw_only=True):
    """How to fit TAE and DiffMask. `docs/neurons.md` explains each option."""

    limit: int = 30_000
    groups: int = 50
    keep: float = 0.05
    divergence: float | None = None
    support: str = "model"
    words: bool = True

    def __post_init__(self) -> None:
        if self.support not in (known := ("model", "paper")):
            raise unknown("support", self.support, known)
        for name in ("limit", "groups", "divergence"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise UsageError(f"{name} is {value}. Give a number above 0.")
        if not 0 < self.keep <= 1:
            raise UsageError(f"keep is {self.keep}. Give a number above 0, up to 1.")


def _defaults() -> dict[str, Any]:
    fields = msgspec.structs.fields(Settings)
    return {field.name: field.default for field in fields if field.name in _OF_ENSEMBLES}
