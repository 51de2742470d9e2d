"""Networks from a pretrained encoder or a model folder, and their weights in int8."""

import json
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from eventlens.detection import folder as files
from eventlens.detection.folder import ModelFolder
from eventlens.errors import ModelError, UsageError
from eventlens.learning.network import Network

# Seven bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which full-range weights
# can overflow. With these the sums are exact on every processor.
_MATRIX_LEVELS = 63
_TABLE_LEVELS = 127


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
            name, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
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
    """The folder's network in PyTorch, with its weights dequantised, ready for inference."""
    config = AutoConfig.for_model(**json.loads((folder.path / files.ENCODER).read_bytes()))
    encoder = AutoModel.from_config(config, dtype=torch.float32)  # type: ignore[no-untyped-call]
    network = Network(_without_pooler(encoder), folder.config)
    stored = load_file(folder.path / files.WEIGHTS)
    for name, module in quantised_modules(network).items():
        weight, scale = stored[f"{name}.weight"], stored.pop(f"{name}.scale")
        stored[f"{name}.weight"] = (weight.T if isinstance(module, nn.Linear) else weight) * scale[
            :, None
        ]
    network.load_state_dict(stored)
    return network.eval()


def quantised_modules(network: Network) -> dict[str, nn.Linear | nn.Embedding]:
    """The modules that are stored in int8: the encoder's matrices and its table of pieces."""
    pretrained = set(network.pretrained_parameters())
    table = network.tagger.encoder.get_input_embeddings()
    return {
        name: module
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear | nn.Embedding)
        and module.weight in pretrained
        and (module is table or isinstance(module, nn.Linear))
    }


def quantise(module: nn.Linear | nn.Embedding) -> tuple[Tensor, Tensor]:
    """int8 weights and a scale for each row. A matrix is transposed, as ONNX Runtime wants."""
    matrix = isinstance(module, nn.Linear)
    weight = module.weight.detach()
    scale = weight.abs().amax(1).clamp(min=1e-12) / (_MATRIX_LEVELS if matrix else _TABLE_LEVELS)
    levels = (weight / scale[:, None]).round().to(torch.int8)
    return (levels.T.contiguous() if matrix else levels), scale


def _without_pooler(encoder: Any) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    model: PreTrainedModel = encoder
    return model
