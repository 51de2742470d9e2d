"""Trains the built-in model: `python -m recipes.builtin DATA WORK`.

Triggers, roles and `happened` are learned together. Then the event reader is pruned, and the
model is scored on test, given its explainers, and copied into the package. Run it again to resume.
"""

import argparse
import logging
import random
import shutil
import tomllib
from pathlib import Path

import msgspec
import torch

import eventlens
from benchmarks.accuracy import card_scores, labels
from eventlens import Document, Settings
from eventlens.detection import folder as files
from eventlens.detection.config import EventType
from eventlens.detection.folder import ModelFolder
from eventlens.learning.batches import Collator
from eventlens.learning.examples import ExampleMaker
from eventlens.learning.export import describe, export
from eventlens.learning.training import train
from eventlens.learning.validation import validate
from eventlens.learning.weights import load_network
from recipes import factuality, framenet
from recipes.prune import prune

SETTINGS = Settings(
    trigger_layers=3,
    partial_triggers=False,  # FrameNet marks words that MAVEN does not count as events.
    epochs=2,
    learning_rate=2e-4,
    head_learning_rate=1.5e-3,
    batch_pieces=704,
    rare_weight=0.15,
    precision="int8",
)
EXEMPLARS_PER_FRAME = 500
GENERATED = 7000
PLAIN_FACTS = 1000
READER_NEURONS = 512  # Of 1,536.
PRUNING_SAMPLE = 3000


def gather(data: Path) -> tuple[dict[str, list[Document]], list[Document], list[EventType]]:
    """The named sets to train on, the dev set, and the types with their definitions and roles."""

    def load(name: str) -> list[Document]:
        return labels(data / f"{name}.jsonl.gz")

    maven = load("maven/train")
    names = sorted({event.type for document in maven for event in document.events})
    inventory = framenet.Inventory(data / "framenet/frames.jsonl.gz", names)
    held_out = load("framenet/dev") + load("framenet/test")
    exemplars, full_text = (
        framenet.without_texts_of(load(f"framenet/{name}"), held_out)
        for name in ("exemplars", "train")
    )
    twice = {
        "maven/train": maven,
        "maven/train-inferred (positions model-labelled)": load("maven/train-inferred"),
        "framenet/train": inventory.relabel(full_text),
    }
    once = {
        "framenet/exemplars, a sample": inventory.relabel(
            exemplars, most_per_frame=EXEMPLARS_PER_FRAME
        ),
        "factuality/train": factuality.uds(data / "factuality/train.jsonl.gz"),
        "generated sentences for `happened` (model-labelled)": list(
            factuality.generated(GENERATED)
        ),
        "maven/train without words of doubt (labelled as facts by rule)": factuality.plain_facts(
            maven, PLAIN_FACTS
        ),
    }
    parts = {f"{name}, counted twice": part * 2 for name, part in twice.items()} | once
    dev = (
        load("maven/dev")
        + inventory.relabel(load("framenet/dev"))
        + factuality.uds(data / "factuality/dev.jsonl.gz")
    )
    return parts, dev, inventory.types


def narrow(trained: Path, documents: list[Document], dev: list[Document], folder: Path) -> None:
    """Write the pruned model, with its thresholds chosen on dev again."""
    source = ModelFolder(trained)
    network, splitter = load_network(source), source.splitter()
    make = ExampleMaker(source.config, splitter, SETTINGS)
    # Only documents that the event reader learned from guide the pruning.
    sample = random.Random(0).sample([d for d in documents if not d.labelled], PRUNING_SAMPLE)
    config = prune(network, source.config, make(sample), READER_NEURONS)
    result = validate(network, make(dev), Collator(config, network.pad_id, torch.device("cpu")))
    folder.mkdir(exist_ok=True)
    export(
        network, msgspec.structs.replace(config, **result.thresholds), splitter.tokenizer, folder
    )


def install(data: Path, folder: Path) -> None:
    config = ModelFolder(folder).config
    card = tomllib.loads(Path(__file__).with_name("card.toml").read_text("utf-8"))
    about = msgspec.structs.replace(
        config.about, scores=card_scores(eventlens.load(folder), data), **card
    )
    eventlens.load(folder).fit(eventlens.read(data / "maven/train.jsonl.gz"))
    shutil.copytree(folder, files.BUILT_IN, dirs_exist_ok=True)
    describe(msgspec.structs.replace(config, about=about), files.BUILT_IN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with maven/, framenet/ and factuality/")
    parser.add_argument("work", type=Path, help="a folder for the checkpoint and the models")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("eventlens").setLevel(logging.INFO)
    trained, pruned = options.work / "trained", options.work / "pruned"
    parts, dev, types = gather(options.data)
    if not (trained / files.CONFIG).exists():
        train(parts, trained, dev=dev, settings=SETTINGS, types=types)
    narrow(trained, [document for part in parts.values() for document in part], dev, pruned)
    install(options.data, pruned)


if __name__ == "__main__":
    main()
