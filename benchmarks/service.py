"""The HTTP service under load, beside the library: `python -m benchmarks.service DATA`.

The clients run on the same cores as the service.
"""

import json
import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import psutil

import eventlens
from benchmarks.common import (
    machine,
    megabytes,
    model_option,
    parser,
    print_table,
    seconds,
    serving,
)


def post(connection: HTTPConnection, path: str, body: object) -> int:
    connection.request("POST", path, json.dumps(body).encode())
    with connection.getresponse() as response:
        response.read()
        return response.status


def load(
    url: str, process: psutil.Process, texts: Sequence[str], clients: int, batch: int, span: float
) -> list[object]:
    def client(seed: int) -> list[tuple[int, float]]:
        connection, choose, answers = HTTPConnection(urlsplit(url).netloc), random.Random(seed), []
        while (now := time.perf_counter()) < started + span:
            records = [{"text": text} for text in choose.sample(texts, batch)]
            status = post(connection, "/detect", records if batch > 1 else records[0])
            answers.append((status, time.perf_counter() - now))
        return answers

    started, memory = time.perf_counter(), []
    with ThreadPoolExecutor(clients) as pool:
        results = pool.map(client, range(clients))
        for _ in range(4):
            time.sleep(span / 4)
            memory.append(f"{megabytes(process):.0f}")
        statuses, times = zip(*(answer for own in results for answer in own), strict=True)
    rate = statuses.count(200) * batch / (time.perf_counter() - started)
    p50, p99 = (f"{1000 * own:.1f}" for own in np.percentile(times, [50, 99]))
    return [clients, batch, round(rate), p50, p99, dict(Counter(statuses)), ", ".join(memory)]


def main() -> None:
    options = parser(__doc__).parse_args()
    texts = [document.text for document in eventlens.read(options.data / "maven/test.jsonl.gz")]
    detector = eventlens.load(options.model)
    library = len(texts) / seconds(lambda: sum(1 for _ in detector.pipe(texts)))
    print(f"{machine()}\nThe library's `pipe`: {library:.0f} sentences a second")
    with serving(*model_option(options.model)) as (url, child), ThreadPoolExecutor() as pool:
        service = url, psutil.Process(child.pid), texts
        rows = [["", *load(*service, *how)] for how in ((32, 16, 60), (32, 1, 15), (1, 1, 5))]
        long = {"text": " ".join(texts[:1500])}
        explaining = pool.submit(post, HTTPConnection(urlsplit(url).netloc), "/explain", long)
        rows.append(["beside a long explanation", *load(*service, 1, 1, 5)])
        if explaining.done():
            raise SystemExit("The explanation ended too soon to show anything.")
        child.kill()
    header = ["Clients", "Batch", "Sentences a second", "p50 ms", "p99 ms", "Statuses", "MB"]
    print_table(["", *header], rows)


if __name__ == "__main__":
    main()
