"""Each command through each door, on three sizes of input: `python -m benchmarks.breadth DATA`.

The text is FrameNet's test documents, on which no speed was tuned. Times are in milliseconds, and
the command line's include its start.
"""

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import eventlens
from benchmarks.common import CLI, machine, model_option, parser, print_table, seconds, serving
from benchmarks.service import post
from eventlens import Detector, Document

_Job = Callable[[Sequence[Document], Path], object]


def jobs(detector: Detector, model: list[str], connection: HTTPConnection) -> dict[str, _Job]:
    """Each takes the labelled documents, and the file that holds them."""

    def cli(command: str, *options: str) -> _Job:
        return lambda _, file: subprocess.run(
            [*CLI, command, file, *options], cwd=file.parent, check=True, capture_output=True
        )

    def http(path: str) -> _Job:
        def call(documents: Sequence[Document], _: Path) -> None:
            if post(connection, path, [{"text": document.text} for document in documents]) != 200:
                raise SystemExit(f"{path} was refused.")

        return call

    return {
        "`detect`, CLI": cli("detect", *model),
        "`detect`, CLI, to HTML": cli("detect", "-o", "out.html", *model),
        "`detect`, Python": lambda documents, _: list(detector.pipe(documents)),
        "`detect`, HTTP": http("/detect"),
        "`explain`, CLI": cli("explain", *model),
        "`explain`, Python": lambda documents, _: list(detector.explain_all(documents)),
        "`explain`, HTTP": http("/explain"),
        "`evaluate`, CLI": cli("evaluate", *model),
        "`evaluate`, Python": lambda documents, _: detector.evaluate(documents),
        "`convert`, CLI": cli("convert", "-o", "out.csv"),
        "`convert`, Python": lambda _, file: eventlens.write(
            eventlens.read(file, labels=True), file.with_suffix(".csv")
        ),
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", default="", help="jobs whose name holds this")
    options = arguments.parse_args()
    detector, model = eventlens.load(options.model), model_option(options.model)
    types = set(detector.info.type_names)
    corpus = [
        document.with_events(event for event in document.events if event.type in types)
        for document in eventlens.read(options.data / "framenet/test.jsonl.gz", labels=True)
    ]
    inputs = {
        "A sentence": [next(d for d in corpus if d.events and 100 < len(d.text) < 140)],
        "300 in a document": [*detector.pipe([" ".join(d.text for d in corpus[:300])])],
        f"{len(corpus):,} documents": corpus,
    }
    print(machine())
    with tempfile.TemporaryDirectory() as folder, serving(*model) as (url, _):
        files = [Path(folder) / f"{number}.jsonl" for number in range(len(inputs))]
        for documents, file in zip(inputs.values(), files, strict=True):
            eventlens.write(documents, file)
        connection = HTTPConnection(urlsplit(url).netloc)

        def row(name: str, job: _Job) -> list[str]:
            connection.close()  # The service drops one that has been idle.
            times = (
                seconds(lambda d=own, f=file: job(d, f), repeats)  # type: ignore[misc]
                for own, file, repeats in zip(inputs.values(), files, (5, 1, 1), strict=True)
            )
            return [name, *(f"{1000 * own:,.{int(own < 0.1)}f}" for own in times)]

        chosen = jobs(detector, model, connection).items()
        print_table(["ms", *inputs], (row(*job) for job in chosen if options.only in job[0]))


if __name__ == "__main__":
    main()
