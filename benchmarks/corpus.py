"""What the two papers' benchmarks share: a corpus, training options, and models kept in WORK."""

import argparse
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

import eventlens
from benchmarks.common import code_digest, training_parser
from eventlens import Document, Settings
from eventlens.model.folder import CONFIG
from eventlens.training.job import TrainingJob
from eventlens.training.run import is_trained


def parser(description: str | None) -> argparse.ArgumentParser:
    options = training_parser(description)
    options.add_argument(
        "--corpus",
        nargs=3,
        type=Path,
        metavar=("TRAIN", "DEV", "TEST"),
        help="other labels in place of MAVEN, such as ACE 2005 in any format that `train` reads",
    )
    options.add_argument("--encoder", help="such as google-bert/bert-base-uncased")
    options.add_argument("--layers", type=int, help="default: 2, or all of a named encoder")
    options.add_argument("--epochs", type=int, default=2)
    options.add_argument("--learning-rate", type=float, help="default: 4e-4 on the small encoder")
    return options


def read(path: Path) -> list[Document]:
    return list(eventlens.read(path, labels=True))


@dataclass(frozen=True)
class Corpus:
    train: list[Document]
    dev: list[Document]
    test: list[Document]
    settings: Settings
    work: Path

    @classmethod
    def of(cls, options: argparse.Namespace) -> Corpus:
        maven = [options.data / f"maven/{name}.jsonl.gz" for name in ("train", "dev", "test")]
        train, dev, test = map(read, options.corpus or maven)
        small = options.encoder is None
        settings = Settings(
            encoder=options.encoder,
            layers=options.layers or (2 if small else None),
            epochs=options.epochs,
            learning_rate=options.learning_rate or (4e-4 if small else None),
            calibrate=False,  # The papers do not.
        )
        return cls(train, dev, test, settings, options.work / code_digest())

    def job(self, **options: Any) -> TrainingJob:
        return TrainingJob(self.train, self.dev, msgspec.structs.replace(self.settings, **options))

    def model(self, name: str, parts: Mapping[str, Path] = {}, **options: Any) -> Path:
        """Train, unless that is done. An ensemble is offered finished `parts`, which `train`
        takes only if they are what it would have trained itself."""
        folder, job = self.work / name, self.job(**options)
        settings = msgspec.structs.replace(self.settings, **options)
        if (folder / CONFIG).exists():
            if not is_trained(job, folder):
                raise SystemExit(f"{folder}: from other data or options. Name another WORK folder.")
            return folder
        for part, source in parts.items():
            if not (target := folder / "unfinished" / part).exists():
                shutil.copytree(source, target)
        return eventlens.train(
            self.train, folder, dev=self.dev, settings=settings, cache=self.work / "cache"
        )


def geneva(data: Path, work: Path, settings: Settings) -> Corpus:
    """Without the training sentences that dev or test repeat."""
    train, dev, test = (read(data / f"geneva/{name}.jsonl.gz") for name in ("train", "dev", "test"))
    held_out = {document.text for document in (*dev, *test)}
    train = [document for document in train if document.text not in held_out]
    return Corpus(train, dev, test, settings, work / "geneva")
