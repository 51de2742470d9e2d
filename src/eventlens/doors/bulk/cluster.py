"""The Ray engine. This process reads and writes, so the machines need no shared disk."""

import logging
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from eventlens.doors.bulk.parts import Part
from eventlens.doors.bulk.task import perform
from eventlens.errors import EventlensError, UsageError

# Parts a core in one data set. Ray Data cannot draw on a stream here, and memory must stay flat.
_WAVE = 32


def run(
    task: bytes, parts: Iterable[Part], workers: int, address: str | None
) -> Generator[tuple[Part, bytes], None, None]:
    """Each part with its file's contents, in order. Ray repeats the work of a lost worker."""
    waiting = iter(parts)
    if not (wave := list(islice(waiting, 1))):
        return
    with _connected(address, workers) as ray:
        while wave := wave + list(islice(waiting, _WAVE * _cores(ray))):
            rows = [{"records": bytes(part.records)} for part in wave]
            dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
            dataset.context.execution_options.preserve_order = True
            dataset.context.enable_progress_bars = False
            dataset.context.enable_operator_progress_bars = False
            results = dataset.map(_work, fn_args=[task], num_cpus=1).iter_rows()
            try:
                for part, row in zip(wave, results, strict=True):
                    if row["failure"]:
                        raise EventlensError(row["failure"])
                    yield part, row["content"]
            except ray.exceptions.RayError as error:
                cause = str(error).strip().rpartition("\n")[2]
                raise EventlensError(
                    f"Ray failed ({cause}). Check that every machine has this release of "
                    "eventlens, and repeat the command to carry on."
                ) from None
            wave = []


def _work(row: dict[str, Any], task: bytes) -> dict[str, Any]:
    """Ray reuses its processes, and `perform` loads the model once in each."""
    try:
        return {"failure": "", "content": perform(task, row["records"])}
    except EventlensError as error:
        return {"failure": str(error), "content": b""}


def _cores(ray: Any) -> int:
    return max(1, int(ray.cluster_resources().get("CPU", 1)))


@contextmanager
def _connected(address: str | None, workers: int) -> Iterator[Any]:
    import ray
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    if ray.is_initialized():  # The program's own connection, which it will close itself.
        yield ray
        return
    # "local" keeps RAY_ADDRESS, or a cluster that is running here, from being given the text.
    own = {"address": "local", "num_cpus": workers, "include_dashboard": False}
    try:
        with _private(loopback=address is None):
            ray.init(
                **(own if address is None else {"address": address}),
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
    except (ConnectionError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"no Ray at {address or 'hand'} ({cause}). Check --address.") from None
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def _private(*, loopback: bool) -> Iterator[None]:
    """What Ray is to start under. Its one way to listen on loopback alone is meant for macOS."""
    from unittest.mock import patch

    switch = "ray._private.ray_constants.ENABLE_RAY_CLUSTER"
    with patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"), ExitStack() as patches:
        if loopback:
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # For its other processes.
            patches.enter_context(patch(switch, False))
        yield
