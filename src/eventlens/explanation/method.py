"""What a method of explanation is asked, what it answers, and the list of all methods."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from eventlens.errors import UsageError, unknown
from eventlens.explanation.integrated import Integral
from eventlens.explanation.probe import Predict
from eventlens.model.folder import ModelFolder
from eventlens.model.label_counts import load_counts
from eventlens.model.triggers import Trigger
from eventlens.pipeline.runner import Pipeline, WindowState
from eventlens.records import Explanation, Scale
from eventlens.text.windows import Bools, Floats, Window

Unit = Literal["word", "neuron"]
OCCLUSION, LEAVE_ONE_OUT, RANDOM = "occlusion", "leave-one-out", "random"
DEFAULT = "cumulative-occlusion"


class WordSubject(NamedTuple):
    """A trigger in its window. With `against`, the score is the log-odds to that class."""

    window: Window
    trigger: Trigger
    vectors: Floats
    against: int | None = None


class Query(NamedTuple):
    """`score` gives a number for each choice of visible units. Only `free` units are ranked.

    For words, `subject` is a `WordSubject`. Most methods do not need it.
    """

    score: Predict
    free: Bools
    subject: Any = None

    @classmethod
    def on_words(cls, score: Predict, subject: WordSubject) -> Query:
        return cls(score, ~subject.window.mask_of(subject.trigger.words), subject)


class Ranking(NamedTuple):
    """Weights [units]. Without a `scale`, they are in that of the score."""

    weights: Floats
    scale: Scale | None = None
    selection: Bools | None = None
    integral: Integral | None = None


class Method:
    """One way to rank units. A subclass has a name and `rank`, and is listed in `METHODS`."""

    name: ClassVar[str]
    units: ClassVar[tuple[Unit, ...]] = ("word", "neuron")
    reads_vectors: ClassVar[bool] = False
    uses_all_cores: ClassVar[bool] = False

    def __init__(self, methods: Methods) -> None:
        self.methods = methods

    def obstacle(self, unit: Unit) -> str | None:
        """Why it cannot serve this model, if it cannot."""
        return None

    def prepare(self) -> None:
        """Load what it needs, so that an error comes before any work."""

    def rank(self, query: Query) -> Ranking:
        raise NotImplementedError


class NeuronSource(Protocol):
    """Knows a model's neurons."""

    def obstacle(self, *, has_mean: bool) -> str | None:
        """Why they cannot be ranked, if they cannot."""

    def explain(
        self, pipeline: Pipeline, method: Method, states: Sequence[WindowState]
    ) -> list[list[Explanation]]:
        """An explanation for each event of each window."""


METHODS: dict[str, type[Method]] = {}
"""Every method, by its name. `eventlens.api.plugins` fills it."""


def register(*classes: type[Method]) -> None:
    METHODS.update((kind.name, kind) for kind in classes)


class Methods:
    """All methods, for one model."""

    def __init__(self, folder: ModelFolder, neurons: NeuronSource) -> None:
        self.folder, self.neurons = folder, neurons
        self._all = {name: kind(self) for name, kind in METHODS.items()}

    @cached_property
    def label_counts(self) -> dict[str, dict[str, int]] | None:
        """None with a schema, whose types are not those of the labels."""
        return load_counts(self.folder.path) if self.folder.stored is self.folder else None

    def __getitem__(self, name: str) -> Method:
        if name not in self._all:
            raise unknown("method", name, METHODS)
        return self._all[name]

    def choose(self, name: str, unit: str | None) -> Unit:
        """The unit that a method will rank, having checked that it can serve this model."""
        method = self[name]
        if unit not in (None, "word", "neuron"):
            raise unknown("unit", str(unit), ("word", "neuron"))
        chosen = next((offered for offered in method.units if unit in (None, offered)), None)
        if chosen is None:
            raise UsageError(f"{name} ranks no {unit}s. Drop --unit, or use {LEAVE_ONE_OUT}.")
        if reason := self.obstacle(name, chosen):
            raise UsageError(f"{name} on {chosen}s: {reason}. {OCCLUSION} serves every model.")
        method.prepare()
        return chosen

    def obstacle(self, name: str, unit: Unit, *, has_mean: bool = False) -> str | None:
        """Why a method cannot serve this model. `has_mean` if the caller knows the mean vector."""
        of_unit = self.neurons.obstacle(has_mean=has_mean) if unit == "neuron" else None
        return of_unit or self[name].obstacle(unit)
