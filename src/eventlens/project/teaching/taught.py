"""A project's schema, and the same as its labels have taught it."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from eventlens.errors import UsageError
from eventlens.incidents.kinds import kind_of
from eventlens.model.folder import ModelFolder
from eventlens.pipeline.runner import Pipeline
from eventlens.project.storage.ledger import Label, stamp
from eventlens.schemas.cache import compiled
from eventlens.schemas.compiler import Compiler, corrected
from eventlens.schemas.folder import SchemaFolder, check_takes_schema
from eventlens.schemas.notation import parse_example
from eventlens.schemas.schema import MAX_VERDICTS, Schema, parse_schema, read_schema, schema_text
from eventlens.schemas.space import reads_definitions
from eventlens.text.windows import Floats
from eventlens.version import __version__


def first_schema(folder: ModelFolder) -> str:
    """The types that `incidents` reports by default."""
    names = (name for name in folder.config.type_names if kind_of(name) != "minor")
    return schema_text(read_schema({name: {} for name in names}))


def with_type(text: str, name: str, definition: str, example: str | None) -> str:
    """A schema's TOML with one type more. The user's own layout and comments stay."""
    if (name := name.strip()) in (own.name for own in parse_schema(text, "the schema").types):
        raise UsageError(
            f"there is a type {name} already. Choose another name, or edit the schema."
        )
    table = {"definition": definition, "examples": [example] if example else []}
    return f"{text.rstrip()}\n\n{schema_text(read_schema({name: table}))}"


def with_labels(schema: Schema, labels: Iterable[Label]) -> Schema:
    """Each type with the latest of its labels as verdicts, but for those that were sampled."""
    by_type = defaultdict(list)
    for label in sorted(labels, key=lambda label: label.turn):
        if not label.sampled:
            by_type[label.type].append(label)
    types = []
    for own in schema.types:
        room = MAX_VERDICTS - len(own.accepted) - len(own.rejected)
        latest = by_type[own.name][::-1][:room][::-1]
        accepted, rejected = (
            tuple(
                parse_example(label.example, label.document)
                for label in latest
                if label.holds == holds
            )
            for holds in (True, False)
        )
        types.append(
            replace(own, accepted=own.accepted + accepted, rejected=own.rejected + rejected)
        )
    return replace(schema, types=tuple(types))


class Types:
    """A schema that is ready to use. `made_by` tells results of this one from others."""

    def __init__(
        self, folder: ModelFolder, schema: Schema, compiler: Compiler, min_score: float | None
    ) -> None:
        check_takes_schema(folder)
        self._folder, self.schema, self.compiler, self._min_score = (
            folder,
            schema,
            compiler,
            min_score,
        )
        unjudged = replace(
            schema, types=tuple(replace(t, accepted=(), rejected=()) for t in schema.types)
        )
        self.plain = compiled(unjudged, folder)
        self.names = [own.name for own in schema.types]
        self.threshold = min_score or folder.config.threshold
        self.can_learn = reads_definitions(folder)
        self.made_by = stamp(
            [__version__, folder.config.checksums, self.threshold, schema.meaning()]
        )
        self.corrections(())  # A fault in the schema's own verdicts shows now.

    def corrections(self, labels: Iterable[Label]) -> Floats:
        """[types, hidden + 1]"""
        taught = with_labels(self.schema, labels if self.can_learn else ())
        return self.compiler.corrections(taught, self.plain)

    def pipeline(self, moves: Floats, threads: int | None, device: str) -> Pipeline:
        folder = SchemaFolder(self._folder, self.schema, corrected(self.plain, moves))
        return Pipeline(folder, threads=threads, min_score=self._min_score, device=device)
