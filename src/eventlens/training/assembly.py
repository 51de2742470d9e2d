"""Puts together the untrained model that some labels call for."""

from collections.abc import Sequence
from typing import Any

import msgspec
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from eventlens.errors import UsageError
from eventlens.model.config import FORMAT_VERSION, EventType, ModelConfig
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE, NO_EVENT
from eventlens.networks.network import Network
from eventlens.networks.recurrent import RecurrentConfig, RecurrentEncoder
from eventlens.networks.schema import take_types
from eventlens.networks.weights import blank_encoder, load_network, load_pretrained
from eventlens.records import ANY_TYPE, Document
from eventlens.text.windows import Splitter
from eventlens.training.job import TrainingJob
from eventlens.training.settings import DEFAULT_ENCODER, DEFAULT_LAYERS

MAX_PIECES = 128


def assemble(job: TrainingJob) -> tuple[Network, ModelConfig, Splitter]:
    """A network for the job's types and roles, with all that a starting model can give it."""
    settings, documents = job.settings, job.documents
    torch.manual_seed(settings.seed)
    start = settings.starting_model()
    inherited = [msgspec.structs.replace(t, roles=()) for t in start.config.types] if start else []
    described = [*inherited, *job.described]
    types = _inventory(documents, described, keep_described=settings.freeze_triggers)
    fields: dict[str, Any] = {
        **job.config_fields,
        "format_version": FORMAT_VERSION,
        "int8_grids": {},
        "types": types,
        "knows_happened": any(e.happened is not None for d in documents for e in d.events),
    }
    if start is None:
        old, (encoder, config, tokenizer) = None, _from_encoder(job, fields)
    else:
        old, tokenizer = _starting_network(start, job, types), start.splitter().tokenizer
        config = job.config_class(**start.config.common_fields() | fields)
        encoder = blank_encoder(old.tagger.encoder.config.to_dict())
        if config.reads_events and old.reader is None and config.trigger_layers:
            # A model without a reader does not store the upper layers, which it never trained.
            encoder = load_pretrained(config.encoder, old.tagger.encoder.config.num_hidden_layers)[
                0
            ]
            config = msgspec.structs.replace(config, reader_neurons=None)

    config = config.for_tokenizer(tokenizer)
    if config.longest_input > _positions(encoder):
        raise UsageError(f"{config.encoder} reads too few pieces for this. Choose another encoder.")
    network = Network(encoder, config)
    with torch.no_grad():
        # Starting at the odds against a trigger saves steps.
        odds = network.tagger.NO_EVENT_ODDS * len(types)
        network.tagger.head.bias.zero_()[NO_EVENT] = torch.tensor(odds).log()
    if old is not None and start is not None:
        _carry_over(old, start.config, network, config)
    network.tagger.start(config, documents)
    return network, config, _splitter(tokenizer, config)


def _from_encoder(
    job: TrainingJob, fields: dict[str, Any]
) -> tuple[nn.Module, ModelConfig, Tokenizer]:
    settings = job.settings
    name = settings.encoder or DEFAULT_ENCODER
    recurrent = job.config_class.RECURRENT_ENCODER
    layers = settings.layers or (None if settings.encoder else DEFAULT_LAYERS)
    pretrained, tokenizer, mask_id = load_pretrained(name, 1 if recurrent else layers)
    encoder: nn.Module = pretrained
    if recurrent:
        table: Any = pretrained.get_input_embeddings()
        pieces, width = table.weight.shape
        shape = RecurrentConfig(recurrent, pieces, width, pretrained.config.pad_token_id)
        shape.num_hidden_layers = settings.layers or shape.num_hidden_layers
        encoder = RecurrentEncoder(shape)
        encoder.pieces.load_state_dict(table.state_dict())
    config = job.config_class(
        encoder=name,
        trigger_layers=settings.trigger_layers,
        max_pieces=min(MAX_PIECES, _positions(encoder)),
        mask_id=mask_id,
        **fields,
    )
    return encoder, config, tokenizer


def _starting_network(start: ModelFolder, job: TrainingJob, types: Sequence[EventType]) -> Network:
    settings, theirs = job.settings, start.config.architecture
    if start.members:
        raise UsageError(
            f"{start.path}: an ensemble. Start from one member, such as {start.members[0].path}."
        )
    if settings.freeze_triggers and start.config.TRAINER is None:
        raise UsageError(f"{start.path}: needs its ensemble's features. Drop --freeze-triggers.")
    # A recurrent network cannot take a transformer's weights, and frozen triggers cannot change.
    kind = job.config_class
    bound = settings.freeze_triggers or start.config.RECURRENT_ENCODER or kind.RECURRENT_ENCODER
    if bound and kind.FINDS_TRIGGERS and type(start.config) is not kind:
        raise UsageError(f"the starting model is of another kind. Give --architecture {theirs}.")
    new = [t.name for t in types if t.name not in start.config.type_names]
    if settings.freeze_triggers and new:
        raise UsageError(f"the starting model lacks the type {new[0]!r}. Drop --freeze-triggers.")
    network = load_network(start.stored)
    if start.stored is not start:
        take_types(network, start)
    for module in network.modules():
        vars(module).pop("grid", None)  # It would not fit the weights that are learnt.
    return network


def _positions(encoder: Any) -> int:
    """The most pieces that an encoder reads. RoBERTa's first two positions are not used."""
    return int(getattr(encoder.config, "max_position_embeddings", 2**16)) - 2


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
        role_names = roles[name] | taught.intersection(known.roles)
        slots = {role: slot for role, slot in known.slots.items() if role in role_names}
        types.append(EventType(name, known.definition, tuple(sorted(role_names)), slots))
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
        if name not in weights or value.shape[1:] != weights[name].shape[1:]:
            continue
        if name in rows:
            old_rows = dict(zip(rows[name][0], value, strict=False))
            for index, key in enumerate(rows[name][1]):
                if key in old_rows:
                    weights[name][index] = old_rows[key]
        elif name not in new.tagger.BY_CLASS or old_config.type_names == config.type_names:
            weights[name].copy_(value)
