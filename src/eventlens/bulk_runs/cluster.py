"""The Ray engine. This process reads and writes, so the machines need no shared disk."""

import logging
import os
import sys
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from eventlens.bulk_runs.child import Child, serve
from eventlens.bulk_runs.parts import Shard
from eventlens.bulk_runs.task import perform
from eventlens.errors import EventlensError, UsageError

# Parts a core in one data set. Ray Data cannot draw on a stream here, and memory must stay flat.
_WAVE = 32
_CORES = "EVENTLENS_RAY_CORES"  # Tells the child process how many its Ray may use.
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}
_Cluster = tuple[Callable[[bytes, list[Shard]], Iterator[bytes]], Callable[[], int]]
"""What works on a wave of parts, and what tells the number of cores."""


def run(
    task: bytes, parts: Iterable[Shard], workers: int, address: str | None
) -> Generator[tuple[Shard, bytes]]:
    """Each part with its file's contents, in order. Ray repeats the work of a lost worker."""
    waiting = iter(parts)
    if not (wave := list(islice(waiting, 1))):
        return
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    with _joined(address) if address or connected else _own(workers) as (contents, cores):
        while wave := wave + list(islice(waiting, _WAVE * cores())):
            yield from zip(wave, contents(task, wave), strict=True)
            wave = []


@contextmanager
def offline_environment() -> Iterator[dict[str, str]]:
    """The variables under which a new Ray listens on loopback alone, and contacts nobody.

    Even with usage reports off, Ray asks cloud providers' metadata addresses where it runs,
    unless its home folder has a cluster configuration. So it gets a home of its own.
    """
    with tempfile.TemporaryDirectory(prefix="eventlens-ray-") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        yield {
            "XDG_CACHE_HOME": str(Path.home() / ".cache"),  # Where the hub's models still are.
            **os.environ,
            "HOME": home,
            "USERPROFILE": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Loopback alone, on Linux too.
        }


@contextmanager
def _own(workers: int) -> Iterator[_Cluster]:
    """Ray reads its variables when it is imported, so a child process starts and drives it."""
    with offline_environment() as environment:
        driver = Child(__name__, environment | {_CORES: str(workers)})
        try:
            yield driver.contents, lambda: workers
        finally:
            driver.stop(at_once=False)


def main() -> None:
    """The life of that child. Ray ends with it."""

    def work(task: bytes, parts: list[bytes]) -> Iterator[bytes]:
        import ray

        if not ray.is_initialized():
            cores = int(os.environ[_CORES])
            # "local" keeps RAY_ADDRESS, or a cluster that runs here, from being given the text.
            _connect("local", num_cpus=cores, include_dashboard=False)
        return _contents(task, parts)

    serve(work)


@contextmanager
def _joined(address: str | None) -> Iterator[_Cluster]:
    import ray

    connected = ray.is_initialized()  # Then the program will close its connection itself.
    if not connected:
        _connect(address)
    try:
        yield (
            lambda task, parts: _contents(task, [part.for_worker() for part in parts]),
            lambda: max(1, int(ray.cluster_resources().get("CPU", 1))),
        )
    finally:
        if not connected:
            ray.shutdown()


def _connect(address: str | None, **options: Any) -> None:
    import ray

    try:
        ray.init(address, **options, **_QUIET)
    except (ConnectionError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"no Ray at {address} ({cause}). Check --address.") from None


def _contents(task: bytes, parts: list[bytes]) -> Iterator[bytes]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    dataset = ray.data.from_items(
        [{"records": part} for part in parts], override_num_blocks=len(parts)
    )
    dataset.context.execution_options.preserve_order = True
    dataset.context.enable_progress_bars = False
    dataset.context.enable_operator_progress_bars = False
    try:
        for row in dataset.map(_work, fn_args=[task], num_cpus=1).iter_rows():
            if row["failure"]:
                raise EventlensError(row["failure"])
            yield row["content"]
    except ray.exceptions.RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise EventlensError(
            f"Ray failed ({cause}). Check that every machine has this release of "
            "eventlens, and repeat the command to carry on."
        ) from None


def _work(row: dict[str, Any], task: bytes) -> dict[str, Any]:
    """Ray reuses its processes, and `perform` loads the model once in each."""
    try:
        return {"failure": "", "content": perform(task, row["records"])}
    except EventlensError as error:
        return {"failure": str(error), "content": b""}
