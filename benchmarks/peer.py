"""The speed peer: a `transformers` token-classification pipeline on BERT-base.

Run as a program, it tags one text from a cold start.
"""

import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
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


def int8_rate(texts: Sequence[str], folder: Path) -> tuple[float, int]:
    """The same network in dynamic int8, on one-thread workers. Tokenising is not timed."""
    import onnx
    from onnxruntime import InferenceSession, SessionOptions
    from onnxruntime.quantization import quantize_dynamic

    pipeline, options = load(), SessionOptions()
    options.intra_op_num_threads = 1
    names, free = ["input_ids", "attention_mask"], dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    example = pipeline.tokenizer(list(texts[:2]), padding=True, return_tensors="pt")
    whole, small = str(folder / "whole.onnx"), str(folder / "int8.onnx")
    torch.onnx.export(
        pipeline.model,
        tuple(example[name] for name in names),
        whole,
        input_names=names,
        dynamic_shapes=(free, free),
        external_data=False,
        verbose=False,
    )
    model = onnx.load(whole)
    del model.graph.value_info[:]  # The quantiser transposes weights, and trips over these.
    quantize_dynamic(model, small, op_types_to_quantize=["MatMul"])
    session = InferenceSession(small, options)
    ordered = sorted(texts, key=lambda text: len(pipeline.tokenizer(text)["input_ids"]))
    rates = []
    for size in (1, 8):
        batches = [
            pipeline.tokenizer(ordered[start : start + size], padding=True, return_tensors="np")
            for start in range(0, len(ordered), size)
        ]
        feeds = [{name: batch[name] for name in names} for batch in batches]
        started = time.perf_counter()
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(partial(session.run, None), feeds))
        rates.append((len(ordered) / (time.perf_counter() - started), size))
    return max(rates)


if __name__ == "__main__":
    print(load()(sys.argv[1]))
