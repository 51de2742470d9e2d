"""`detect` beside an earlier release, in turns: `python -m benchmarks.release DATA`."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median

import httpx

import eventlens
from benchmarks.common import corpus, machine, parser, print_table, seconds, serving

_Timer = Callable[[], float]
_PYTHON = """
import sys, time, eventlens
detector, documents = eventlens.load(), list(eventlens.read(sys.argv[1]))
started = time.perf_counter()
list(detector.pipe(documents))
print(time.perf_counter() - started)
"""


def checked_out(commit: str, folder: Path) -> Path:
    """That release's source, compiled, to run on the libraries that are installed here."""
    archive = subprocess.check_output(["git", "archive", commit, "src"])
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder / "src"


@contextmanager
def timers(source: Path, inputs: dict[str, str], text_file: Path) -> Iterator[dict[str, _Timer]]:
    subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
    python = ["env", f"PYTHONPATH={source}", sys.executable]
    detect = [*python, "-m", "eventlens", "detect"]

    def process(*arguments: str) -> float:
        return seconds(
            partial(subprocess.run, [*detect, *arguments], stdout=subprocess.DEVNULL, check=True)
        )

    def library(file: str) -> float:
        return float(subprocess.check_output([*python, "-c", _PYTHON, file]))

    with (
        serving(command=detect[:-1]) as (url, _),
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):

        def request(file: str) -> float:
            body = json.dumps([document.to_dict() for document in eventlens.read(file)])
            return seconds(lambda: client.post("/detect", content=body).raise_for_status())

        ways: dict[str, Callable[[str], float]] = {
            "Command line": process,
            "Python": library,
            "HTTP": request,
        }
        yield {
            "Cold start, `--text`": partial(process, "--text", text_file.read_text()),
            "Cold start, a text file": partial(process, str(text_file)),
            **{
                f"{way}, {name}": partial(timer, file)
                for name, file in inputs.items()
                for way, timer in ways.items()
            },
        }


def in_turns(pair: Sequence[_Timer], turns: int) -> list[str]:
    times = [[timer() for timer in pair] for _ in range(turns)]
    ratios = sorted(old / new for old, new in times)
    medians = [f"{median(own):.3f}" for own in zip(*times, strict=True)]
    return [*medians, f"{median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--commit", default="dfc897e", help="default: release 0.5.0")
    arguments.add_argument("--turns", type=int, default=5)
    options = arguments.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        folder, inputs = Path(name), {}
        for kind, file in (("sentences", "maven/test"), ("articles", "ecbplus/test")):
            texts = [
                document.text for document in eventlens.read(options.data / f"{file}.jsonl.gz")
            ]
            inputs[f"{len(texts):,} {kind}"] = corpus(folder / f"{kind}.jsonl", texts, len(texts))
        (text_file := folder / "a.txt").write_text("Rebels attacked the port on Monday.")
        # A copy, so that both are read from the same disk.
        shutil.copytree(Path(eventlens.__file__).parent, folder / "now" / "eventlens")
        sources = checked_out(options.commit, folder), folder / "now"
        old, new = (running.enter_context(timers(own, inputs, text_file)) for own in sources)
        rows = (
            [job, *in_turns((old[job], new[job]), options.turns * (5 if "Cold" in job else 1))]
            for job in old
        )
        print_table(["Job", "Then, s", "Now, s", "Times as fast, and its range"], rows)


if __name__ == "__main__":
    main()
