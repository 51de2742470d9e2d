"""One step of training: the precision of the forward pass, and the update that follows it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

_WARM_UP = 0.06
# Not cuDNN's, which plans anew for each shape of batch: that takes longer than a short run itself.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Optimiser:
    """AdamW, at a rate that rises briefly and then falls evenly to zero."""

    def __init__(
        self, network: nn.Module, pretrained: Sequence[nn.Parameter], rates: tuple[float, float]
    ) -> None:
        """`rates` are those of the `pretrained` parameters and of the others."""
        slow, self._rates = set(pretrained), rates
        self._learning = [p for p in network.parameters() if p.requires_grad]
        groups = [[p for p in self._learning if (p in slow) == side] for side in (True, False)]
        self.adam = torch.optim.AdamW([{"params": group} for group in groups], fused=True)

    def step(self, loss: Tensor, number: int, steps: int) -> None:
        """Take the step `number`, counted from 0, of all `steps`."""
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._learning, 5.0)
        share = min((number + 1) / (_WARM_UP * steps), 1 - number / steps)
        for parameters, rate in zip(self.adam.param_groups, self._rates, strict=True):
            parameters["lr"] = rate * share
        self.adam.step()
        self.adam.zero_grad()


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """Computes in bf16, if the device has it."""
    bf16 = has_bf16(device)
    # On a processor, the fused kernel's backward pass in bf16 takes a quarter of a step.
    attention = [SDPBackend.MATH] if bf16 and device.type == "cpu" else _ATTENTION
    with sdpa_kernel(attention), torch.autocast(device.type, torch.bfloat16, bf16):
        yield


def has_bf16(device: torch.device) -> bool:
    """Only bf16 in hardware counts: emulated, it is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
