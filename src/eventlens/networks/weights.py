"""Networks from a pretrained encoder or a model folder."""

import json
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from eventlens.errors import ModelError, UsageError
from eventlens.model import folder as files
from eventlens.model.folder import ModelFolder
from eventlens.networks.network import Network
from eventlens.networks.quantisation import Grid, dequantise, quantised_modules
from eventlens.networks.recurrent import RECURRENT, RecurrentConfig, RecurrentEncoder
from eventlens.networks.tagger import GroupedHead


def load_pretrained(name: str, layers: int | None) -> tuple[PreTrainedModel, Tokenizer, int]:
    """The first `layers` of a Hugging Face encoder, its tokenizer and the id of its mask piece."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        depth = config.num_hidden_layers
        config.num_hidden_layers = min(layers or depth, depth)
        if hasattr(config, "attention_probs_dropout_prob"):
            config.attention_probs_dropout_prob = (
                0.0  # It would rule out the fused attention kernel.
            )
        encoder = AutoModel.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,  # Or it may fetch compiled code from the hub.
        )
    except Exception as error:  # The hub client raises from several unrelated families.
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"{name}: cannot load this encoder ({cause}). "
            "Give the hub name or folder of an encoder with safetensors weights."
        ) from None
    if layers and layers > depth:
        raise UsageError(f"{name} has {depth} layers. Lower --layers.")
    if tokenizer.mask_token_id is None or config.is_encoder_decoder:
        raise ModelError(f"{name}: not an encoder with a mask token. Choose a BERT-like model.")
    return _without_pooler(encoder), tokenizer.backend_tokenizer, tokenizer.mask_token_id


def load_network(folder: ModelFolder) -> Network:
    """The folder's network in PyTorch, with its weights dequantised, ready for inference.

    With a schema, the tagger gives the schema's classes, and there is no reader.
    """
    if folder.stored is not folder:
        network = load_network(folder.stored)
        network.set_submodule("tagger.head", GroupedHead(folder.types))
        network.reader = None
        return network
    encoder = blank_encoder(json.loads((folder.path / files.ENCODER).read_bytes()))
    network = Network(encoder, folder.config)
    stored = load_file(folder.path / files.WEIGHTS)
    if folder.config.precision == "int8":
        for name, module in quantised_modules(network).items():
            levels, scale = stored[f"{name}.weight"], stored.pop(f"{name}.scale")
            stored[f"{name}.weight"] = dequantise(module, levels, scale)
            if name in folder.config.int8_grids:
                vars(module)["grid"] = Grid(*folder.config.int8_grids[name])
    network.load_state_dict(stored)
    return network.eval()


def blank_encoder(config: dict[str, Any]) -> nn.Module:
    """An untrained encoder, from the contents of `encoder.json`."""
    if config["model_type"] in RECURRENT:
        return RecurrentEncoder(RecurrentConfig(**config))
    encoder = AutoModel.from_config(AutoConfig.for_model(**config), dtype=torch.float32)  # type: ignore[no-untyped-call]
    return _without_pooler(encoder)


def _without_pooler(encoder: Any) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    model: PreTrainedModel = encoder
    return model
