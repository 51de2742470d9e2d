"""The options of training. Importing them needs no PyTorch."""

from typing import Any

import msgspec

from eventlens.errors import UsageError, unknown
from eventlens.model.config import ARCHITECTURES
from eventlens.model.folder import ModelFolder
from eventlens.schemas.folder import open_model

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
DEFAULT_LAYERS = 6  # Of the default encoder; any other is kept whole.
BUILT_IN_NAME = "builtin"
_CHOICES = {"precision": ("auto", "int8", "float32"), "device": ("auto", "cpu", "cuda")}


def trainable() -> list[str]:
    """The architectures that `train` offers."""
    return [name for name, kind in ARCHITECTURES.items() if kind.TRAINER]


class TrainingSettings(msgspec.Struct, frozen=True, kw_only=True):
    """How to train. `docs/training.md` explains each option."""

    encoder: str | None = None
    architecture: str = "tagger"
    layers: int | None = None
    trigger_layers: int | None = None
    start_from: str | None = None
    schema: str | None = None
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

    def __post_init__(self) -> None:
        for name, known in (_CHOICES | {"architecture": tuple(trainable())}).items():
            if (value := getattr(self, name)) not in known:
                raise unknown(name, value, known)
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
        start = "--start-from" if self.start_from else self.schema and "--schema"
        if start and (self.encoder or self.layers or self.trigger_layers):
            raise UsageError(
                f"{start} has its own encoder. Drop --encoder, --layers and --trigger-layers."
            )
        if self.schema is not None and self.freeze_triggers:
            raise UsageError("a schema's triggers have to be learned. Drop --freeze-triggers.")
        if self.freeze_triggers and self.start_from is None:
            raise UsageError("--freeze-triggers needs a trained detector. Add --start-from MODEL.")
        kind = ARCHITECTURES[self.architecture]
        if self.freeze_triggers and (kind.SUBFOLDERS or not kind.LEARNS_ARGUMENTS):
            raise UsageError(f"{self.architecture} must learn triggers. Drop --freeze-triggers.")

    def starting_model(self) -> ModelFolder | None:
        """With a schema, that is the built-in model unless another is named."""
        if self.start_from is None and self.schema is None:
            return None
        return open_model(
            None if self.start_from == BUILT_IN_NAME else self.start_from, self.schema
        )

    def in_effect(self) -> dict[str, Any]:
        """The options that have a value and bear on this architecture."""
        return {n: value for n, value in msgspec.structs.asdict(self).items() if value is not None}
