"""Keeps compiled schemas, so that the next run, and each worker of this one, starts at once."""

import hashlib
from contextlib import suppress

import msgspec
import numpy as np

from eventlens.atomic import replacing
from eventlens.locations import cache_folder
from eventlens.model.config import EventType
from eventlens.model.folder import ModelFolder
from eventlens.schemas.compiler import Compiled, Compiler
from eventlens.schemas.roles import RoleTuning
from eventlens.schemas.schema import Schema
from eventlens.schemas.triggers import Tuning
from eventlens.version import __version__

_KEPT = 50  # Each takes about a megabyte, and each edit of a schema makes another.


def compiled(schema: Schema, folder: ModelFolder) -> Compiled:
    """A cache that is damaged, or cannot be written, costs only time."""
    from safetensors import SafetensorError, safe_open
    from safetensors.numpy import save

    model = folder.config.checksums, folder.config.types
    key = msgspec.json.encode([__version__, Tuning(), RoleTuning(), model, schema.meaning()])
    file = cache_folder() / "schemas" / f"{hashlib.sha256(key).hexdigest()[:32]}.safetensors"
    with (
        suppress(OSError, SafetensorError, msgspec.DecodeError),
        safe_open(file, "numpy") as stored,
    ):
        types = msgspec.json.decode(
            (stored.metadata() or {}).get("types", ""), type=tuple[EventType, ...]
        )
        return Compiled(types, {name: stored.get_tensor(name) for name in stored.keys()})  # noqa: SIM118
    result = Compiler(folder)(schema)
    arrays = {name: np.ascontiguousarray(array) for name, array in result.arrays.items()}
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(file) as stream:
            stream.write(save(arrays, {"types": msgspec.json.encode(result.types).decode()}))
        for older in sorted(file.parent.glob("*.safetensors"), key=lambda f: f.stat().st_mtime)[
            :-_KEPT
        ]:
            older.unlink()
    return Compiled(result.types, arrays)
