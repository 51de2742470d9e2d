"""Stand-ins that trace to ONNX Runtime's own operators. They keep their originals' weight names."""

from typing import Any

import torch
from torch import Tensor, nn

from eventlens.learning.quantisation import INPUT_LEVELS, input_range, quantise

OPSET = 23
_symbolic: Any = torch.onnx.ops.symbolic


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.scale = map(nn.Buffer, quantise(linear))
        self.bias: Tensor | None = linear.bias

    def forward(self, vectors: Tensor) -> Tensor:
        largest = input_range(vectors)
        step, zero = torch.tensor(1 / INPUT_LEVELS), torch.tensor(128, dtype=torch.uint8)
        levels = _symbolic(
            "QuantizeLinear",
            (vectors / largest, step, zero),
            dtype=torch.uint8,
            shape=vectors.shape,
            version=OPSET,
        )
        product: Tensor = _symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight, step, self.scale, zero),
            dtype=torch.float32,
            shape=(*vectors.shape[:-1], self.weight.shape[1]),
            version=1,
        )
        result = product * largest
        return result if self.bias is None else result + self.bias


class Int8Embedding(nn.Module):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.scale = map(nn.Buffer, quantise(table))

    def forward(self, ids: Tensor) -> Tensor:
        look_up = nn.functional.embedding
        return look_up(ids, self.weight).float() * look_up(ids, self.scale[:, None])


class Lstm(nn.Module):
    """ONNX's own LSTM operator: the exporter would fix the number of words in the graph."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        for name, parameter in lstm.named_parameters():
            self.register_parameter(name, parameter)
        self.size = lstm.hidden_size

    def forward(self, vectors: Tensor) -> tuple[Tensor]:
        # PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        inputs, recurrent, *biases = (
            torch.unflatten(parameter, 0, (4, -1))[[0, 3, 1, 2]].flatten(0, 1)[None]
            for parameter in self.parameters()
        )
        states: Tensor = _symbolic(
            "LSTM",
            (vectors.transpose(0, 1), inputs, recurrent, torch.cat(biases, 1)),
            {"hidden_size": self.size},
            dtype=torch.float32,
            shape=(vectors.shape[1], 1, vectors.shape[0], self.size),
            version=OPSET,
        )
        return (states.squeeze(1).transpose(0, 1),)


class Attention(nn.Module):
    """BERT's self-attention as one operator, which spares the copies that split it into heads."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.heads = attention.num_attention_heads

    def forward(
        self, vectors: Tensor, attention_mask: Tensor | None = None, **_: object
    ) -> tuple[Tensor, None]:
        mask = () if attention_mask is None else (attention_mask,)
        mixed = _symbolic(
            "Attention",
            (self.query(vectors), self.key(vectors), self.value(vectors), *mask),
            {"q_num_heads": self.heads, "kv_num_heads": self.heads},
            dtype=torch.float32,
            shape=vectors.shape,
            version=OPSET,
        )
        return mixed, None
