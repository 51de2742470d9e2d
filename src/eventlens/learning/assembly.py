"""Puts together the untrained model that some labels call for."""

from collections.abc import Sequence

import msgspec
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import PreTrainedModel

from eventlens.data.records import ANY_TYPE, Document
from eventlens.data.windows import Splitter
from eventlens.detection.folder import EventType, ModelConfig, ModelFolder
from eventlens.detection.triggers import FIRST_TYPE, NO_EVENT
from eventlens.errors import UsageError
from eventlens.learning.network import Network
from eventlens.learning.settings import DEFAULT_ENCODER, DEFAULT_LAYERS, Settings
from eventlens.learning.weights import load_network, load_pretrained

MAX_PIECES = 128
BUILT_IN_NAME = "builtin"


def assemble(
    documents: Sequence[Document], settings: Settings, described: Sequence[EventType]
) -> tuple[Network, ModelConfig, Splitter]:
    """A network for the documents' types and roles, with all that a starting model can give it."""
    torch.manual_seed(settings.seed)
    start = None
    if settings.start_from is not None:
        start = ModelFolder(None if settings.start_from == BUILT_IN_NAME else settings.start_from)
    inherited = [EventType(t.name, t.definition) for t in start.config.types] if start else []
    types = _inventory(documents, [*inherited, *described], keep_described=settings.freeze_triggers)
    knows_happened = any(e.happened is not None for document in documents for e in document.events)

    if start is None:
        name = settings.encoder or DEFAULT_ENCODER
        encoder, tokenizer, mask_id = load_pretrained(
            name, settings.layers or (None if settings.encoder else DEFAULT_LAYERS)
        )
        room = getattr(encoder.config, "max_position_embeddings", MAX_PIECES + 2) - 2
        config = ModelConfig(
            encoder=name,
            trigger_layers=settings.trigger_layers,
            max_pieces=min(MAX_PIECES, room),
            mask_id=mask_id,
            knows_happened=knows_happened,
            types=types,
        )
        return _fresh(encoder, config), config, _splitter(tokenizer, config)

    new = [t.name for t in types if t.name not in start.config.type_names]
    if settings.freeze_triggers and new:
        raise UsageError(f"the starting model lacks the type {new[0]!r}. Drop --freeze-triggers.")
    config = msgspec.structs.replace(start.config, types=types, knows_happened=knows_happened)
    old = load_network(start)
    if config.reads_events and old.reader is None and config.trigger_layers:
        # A model without a reader does not store the upper layers, which it never trained.
        encoder = load_pretrained(config.encoder, old.tagger.encoder.config.num_hidden_layers)[0]
        config = msgspec.structs.replace(config, reader_neurons=None)
    else:
        encoder = type(old.tagger.encoder)(old.tagger.encoder.config)
        encoder.pooler = None
    network = _fresh(encoder, config)
    _carry_over(old, start.config, network, config)
    return network, config, start.splitter()


def _fresh(encoder: PreTrainedModel, config: ModelConfig) -> Network:
    network = Network(encoder, config)
    with torch.no_grad():
        # About one word in ten is a trigger; starting there saves the first steps.
        network.tagger.head.bias.zero_()[NO_EVENT] = torch.tensor(10.0 * len(config.types)).log()
    return network


def _splitter(tokenizer: Tokenizer, config: ModelConfig) -> Splitter:
    return Splitter(tokenizer, max_pieces=config.max_pieces, mask_id=config.mask_id)


def _inventory(
    documents: Sequence[Document], described: Sequence[EventType], *, keep_described: bool
) -> tuple[EventType, ...]:
    """Each type in the labels, with the roles that they show for it.

    A described type also gets those of its described roles that other types can teach.
    """
    descriptions = {event_type.name: event_type for event_type in described}
    roles: dict[str, set[str]] = {name: set() for name in descriptions if keep_described}
    for document in documents:
        for event in document.events:
            if event.type != ANY_TYPE:
                roles.setdefault(event.type, set()).update(a.role for a in event.arguments)
    taught = set().union(*roles.values())
    types = []
    for name in sorted(roles):
        known = descriptions.get(name, EventType(name))
        own = roles[name] | taught.intersection(known.roles)
        types.append(EventType(name, known.definition, tuple(sorted(own))))
    return tuple(types)


def _carry_over(old: Network, old_config: ModelConfig, new: Network, config: ModelConfig) -> None:
    """Copy weights across. Rows that stand for a type or a role go by its name."""
    rows: dict[str, tuple[Sequence[object], Sequence[object]]] = {
        "reader.types.weight": (old_config.type_names, config.type_names),
        "reader.roles.weight": (old_config.role_names, config.role_names),
    }
    rows["tagger.head.weight"] = rows["tagger.head.bias"] = (
        [*range(FIRST_TYPE), *old_config.type_names],
        [*range(FIRST_TYPE), *config.type_names],
    )
    weights: dict[str, Tensor] = new.state_dict()
    for name, value in old.state_dict().items():
        if name in rows:
            old_rows = dict(zip(rows[name][0], value, strict=False))
            for index, key in enumerate(rows[name][1]):
                if key in old_rows:
                    weights[name][index] = old_rows[key]
        elif name in weights:
            weights[name].copy_(value)
