"""The options of training, with those that SaliencyED adds. Importing them needs no PyTorch."""

from typing import Any

import msgspec

from eventlens.errors import UsageError, unknown
from eventlens.saliency_ed.config import ENSEMBLES
from eventlens.saliency_ed.features import AttributionOptions
from eventlens.training.settings import TrainingSettings

SAMPLE = 20  # Sentences a type, for its saliency.
_CHOICES = {
    "split": ("saliency", "random", "count", "dev-f1", "none"),
    "evidence": ("salient", "gold-arguments", "none"),
    "saliency_target": ("type", "paper"),
    "pooling": ("max", "first"),
    "word_score": ("share", "paper", "pieces"),
    "training_saliency": ("out-of-fold", "in-sample", "gold"),
    "baseline": ("zero", "mask"),
}


class Settings(TrainingSettings, frozen=True, kw_only=True):
    """How to train. `docs/training.md` explains each option."""

    split: str = "saliency"
    saliency_embeddings: bool | None = None
    evidence: str | None = None
    masked_attention: bool = False
    saliency_target: str = "type"
    pooling: str = "max"
    word_score: str = "share"
    baseline: str = "zero"
    classifier_epochs: int | None = None
    salient_from: float = 0.0
    training_saliency: str = "out-of-fold"
    saliency_dropout: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, known in _CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in known:
                raise unknown(name.replace("_", " "), value, known)
        for name in ("salient_from", "saliency_dropout"):
            if not 0 <= getattr(self, name) < 1:
                raise UsageError(f"{name} is {getattr(self, name)}. Give 0 or more, under 1.")
        if self.classifier_epochs is not None and self.classifier_epochs < 1:
            raise UsageError(f"classifier_epochs is {self.classifier_epochs}. Give 1 or more.")
        for name, default in _DEFAULTS.items():
            if self.architecture not in ENSEMBLES and getattr(self, name) != default:
                raise UsageError(
                    f"--{name.replace('_', '-')} is an option of SaliencyED. "
                    f"Drop it, or add --architecture {' or '.join(ENSEMBLES)}."
                )

    @property
    def attribution_options(self) -> AttributionOptions:
        options = {"target": self.saliency_target, "word_score": self.word_score}
        return msgspec.convert(options | {"baseline": self.baseline}, AttributionOptions)

    def of_member(self, **changes: Any) -> Settings:
        """The options of one of an ensemble's networks."""
        return msgspec.structs.replace(self, architecture="tagger", **_DEFAULTS | changes)

    def in_effect(self) -> dict[str, Any]:
        unused = () if self.architecture in ENSEMBLES else _DEFAULTS
        return {name: value for name, value in super().in_effect().items() if name not in unused}


_DEFAULTS = {
    field.name: field.default
    for field in msgspec.structs.fields(Settings)
    if field.name not in TrainingSettings.__struct_fields__
}


def settings_of(job: Any) -> Settings:
    """A `TrainingJob`'s settings, which for SaliencyED have its options too."""
    assert isinstance(job.settings, Settings)
    return job.settings
