"""Trains the built-in model: `python -m recipes.builtin DATA WORK`.

Run it again to resume. The last step scores the model on test, writes its card and copies it
into the package.
"""

import argparse
import logging
import shutil
import tomllib
from pathlib import Path

import msgspec

import eventlens
from benchmarks.accuracy import card_scores, labels
from eventlens import Document, Settings
from eventlens.detection import folder as files
from eventlens.detection.folder import ModelFolder
from eventlens.learning.export import describe
from eventlens.learning.training import train
from recipes import factuality, framenet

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


def fit(data: Path, folder: Path) -> None:
    """Triggers, roles and `happened` are learned together.

    Layers that are tuned to triggers alone forget the syntax that roles need.
    """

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
    train(parts, folder, dev=dev, settings=SETTINGS, types=inventory.types)


def install(data: Path, folder: Path) -> None:
    config = ModelFolder(folder).config
    card = tomllib.loads(Path(__file__).with_name("card.toml").read_text("utf-8"))
    about = msgspec.structs.replace(
        config.about, scores=card_scores(eventlens.load(folder), data), **card
    )
    shutil.copytree(folder, files.BUILT_IN, dirs_exist_ok=True)
    describe(msgspec.structs.replace(config, about=about), files.BUILT_IN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with maven/, framenet/ and factuality/")
    parser.add_argument("work", type=Path, help="a folder for the checkpoint and the trained model")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("eventlens").setLevel(logging.INFO)
    if not (options.work / files.CONFIG).exists():
        fit(options.data, options.work)
    install(options.data, options.work)


if __name__ == "__main__":
    main()
