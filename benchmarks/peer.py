"""The speed peer: a `transformers` token-classification pipeline on BERT-base.

Run as a program, it tags one text from a cold start.
"""

import sys
import time
from collections.abc import Sequence
from typing import Any

import torch
import transformers

# A trained head, so that the pipeline groups a realistic number of labelled pieces.
MODEL = "dslim/bert-base-NER"


def load(dtype: torch.dtype = torch.float32) -> Any:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return transformers.pipeline(
        "token-classification", MODEL, aggregation_strategy="simple", dtype=dtype, device="cpu"
    )


def rate(texts: Sequence[str], dtype: torch.dtype) -> tuple[float, int]:
    """Sentences a second when warm, on sorted batches of the size that suits it best."""
    pipeline = load(dtype)
    ordered = sorted(texts, key=lambda text: len(pipeline.tokenizer(text)["input_ids"]))
    pipeline(ordered[:32], batch_size=16)
    rates = []
    for size in (8, 16, 32):
        started = time.perf_counter()
        pipeline(ordered, batch_size=size)
        rates.append((len(ordered) / (time.perf_counter() - started), size))
    return max(rates)


if __name__ == "__main__":
    print(load()(sys.argv[1]))
