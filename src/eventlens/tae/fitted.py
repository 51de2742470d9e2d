"""What `fit` learns about a model, and the file in the model's folder that holds it."""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import numpy as np

from eventlens.atomic import replacing
from eventlens.errors import ModelError
from eventlens.model import folder as files
from eventlens.model.folder import ModelFolder

FORMAT_VERSION = 1
NO_FIRING = 255
TAE, DIFFMASK = "tae", "diffmask"
HOLD = 0.8  # The share of an event's score that TAE's neurons must give by themselves.


class Concept(msgspec.Struct, frozen=True, array_like=True):
    """Something true of some events. Words and tags belong to no event type."""

    kind: Literal["type", "trigger", "role", "word", "tag"]
    type: str = ""
    name: str = ""

    def __str__(self) -> str:
        return {
            "type": f"the type {self.type}",
            "trigger": f'the trigger "{self.name}"',
            "role": f"the role {self.type}.{self.name}",
            "word": f'the word "{self.name}"',
        }.get(self.kind, self.name)


class Description(msgspec.Struct, frozen=True, kw_only=True):
    """The file's header. `figures` are from the documents that fitting held out."""

    format_version: int = FORMAT_VERSION
    weights: int  # The checksum of the weights that it was fitted to.
    concepts: tuple[Concept, ...] = ()
    group_types: tuple[str, ...] = ()
    figures: dict[str, float] = {}
    hold: float = HOLD


@dataclass(frozen=True)
class FittedExplainers:
    """The arrays, by name:

    - `mean`, `spread` [neurons]
    - `signs` [firings], `cuts` [firings, neurons]: a neuron fires if sign × value ≥ cut
    - `firing`, `iou` [neurons, concepts]: how a neuron stands for a concept, or `NO_FIRING`
    - `group`, `concept`, `group_firing` [neurons]: a neuron's group, and its concept in that
    - `tae/...`, `diffmask/...`, `words/...`: gate networks
    """

    description: Description
    arrays: dict[str, Any]

    def network(self, name: str) -> dict[str, Any]:
        parts = (key.partition("/") for key in self.arrays)
        return {part: self.arrays[f"{name}/{part}"] for prefix, _, part in parts if prefix == name}

    def save(self, folder: ModelFolder) -> None:
        from safetensors.numpy import save

        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        header = {"description": msgspec.json.encode(self.description).decode()}
        with replacing(folder.path / files.EXPLAINERS) as stream:
            stream.write(save(arrays, header))


def load_fitted(folder: ModelFolder) -> FittedExplainers | None:
    from safetensors import SafetensorError, safe_open

    path = folder.path / files.EXPLAINERS
    if not path.is_file():
        return None
    try:
        with safe_open(path, "numpy") as file:
            header = (file.metadata() or {}).get("description", "")
            description = msgspec.json.decode(header, type=Description)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except SafetensorError, msgspec.DecodeError:
        raise ModelError(f"{path}: damaged. Run `eventlens fit` again.") from None
    if description.format_version > FORMAT_VERSION:
        raise ModelError(f"{path}: newer than this release. Upgrade eventlens.")
    if description.weights != folder.config.checksums[files.WEIGHTS]:
        raise ModelError(f"{path}: fitted to other weights. Run `eventlens fit` again.")
    return FittedExplainers(description, arrays)
