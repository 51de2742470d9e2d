"""A schema's vectors as a network's weights, for training to start from."""

import numpy as np
import torch
from torch import nn

from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE, INSIDE, NO_EVENT
from eventlens.networks.network import Network


def take_types(network: Network, folder: ModelFolder) -> None:
    """Put a schema's vectors in place of the network's own, with one row of the head a class."""
    types, config = folder.types, folder.config
    assert types.grouping is not None
    stored, defined = types.grouping.of_stored, types.grouping.of_defined
    rows = np.column_stack([types.head_weight, types.head_bias])
    rows[: len(stored)] -= rows[NO_EVENT].copy()  # As log-odds to "no event", like the user's rows.
    members = np.vstack([stored, 0 * stored[:1], defined]).T
    members[:, : len(stored)][defined.any(0)] = 0  # A type's own row serves better than their mean.
    head = members @ rows / members.sum(1, keepdims=True).clip(min=1)
    head[NO_EVENT], head[INSIDE] = 0, rows[INSIDE]
    network.tagger.head = nn.Linear(head.shape[1] - 1, FIRST_TYPE + len(config.types))
    network.tagger.head.load_state_dict(
        {"weight": torch.from_numpy(head[:, :-1]), "bias": torch.from_numpy(head[:, -1])}
    )
    if network.reader is None or types.type_vectors is None or types.role_vectors is None:
        return
    places = [
        (n, place, role) for n, t in enumerate(config.types) for place, role in enumerate(t.roles)
    ]
    width = network.reader.roles.embedding_dim
    roles = [
        np.mean(
            [types.role_vectors[n, place, :width] for n, place, role in places if role == name], 0
        )
        for name in config.role_names
    ]
    for name, table in (("types", types.type_vectors), ("roles", np.array(roles, np.float32))):
        if len(table):
            embedding = nn.Embedding(len(table), table.shape[1], _weight=torch.tensor(table))
            network.reader.set_submodule(name, embedding)
