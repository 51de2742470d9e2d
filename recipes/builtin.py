"""Trains the built-in model: `python -m recipes.builtin DATA WORK`.

One network learns triggers, senses, roles and `happened` in stages. It is scored on test, given
its explainers, and copied into the package. Run it again to resume.
"""

import logging
import shutil
import tomllib
from pathlib import Path

import msgspec

import eventlens
from benchmarks.accuracy import card_scores
from benchmarks.common import training_parser
from eventlens.model import folder as files
from eventlens.model.config import About, Dataset
from eventlens.model.folder import ModelFolder
from eventlens.model.label_counts import count_labels, save_counts
from eventlens.networks.export import describe, export
from eventlens.training.batches import Collator
from eventlens.training.calibration import calibrate
from eventlens.training.examples import ExampleMaker
from eventlens.training.loop import choose_device
from eventlens.training.settings import TrainingSettings
from eventlens.training.validation import outputs, validate
from recipes import stages
from recipes.definitions import add_definitions
from recipes.grids import centre_inputs, fix_grids
from recipes.inventory import records, spaced
from recipes.news import NEWS, is_held_out, read_news
from recipes.setup import LAYERS, NEURONS, Setup
from recipes.slots import with_slots

_HERE = Path(__file__).parent
_BACKGROUND_SENTENCES = 5000
_ROLE_THRESHOLD = 0.35  # FrameNet's dev split is too small to tell 0.25 from 0.45.


def write_model(setup: Setup, folder: Path) -> None:
    """The finished network, calibrated and with its threshold chosen on dev."""
    config = msgspec.structs.replace(setup.config, types=with_slots(setup.config.types))
    network = setup.learner.finished(
        [setup.labels.roles.row(n, spaced(n)) for n in config.role_names]
    )
    make, names = ExampleMaker(config, setup.splitter, TrainingSettings()), set(config.type_names)
    frames = _labels(setup.data, "framenet/dev")
    frames = [d.with_events(e for e in d.events if e.type in names) for d in frames]
    roles = ExampleMaker(
        config, setup.splitter, TrainingSettings(start_from="-", freeze_triggers=True)
    )
    dev = make(_labels(setup.data, "maven/dev")) + [e for e in roles(frames) if e.events]
    collate = Collator(config, network.pad_id, choose_device("cpu"))
    calibrate(network, outputs(network, dev, collate).words)
    # Rare types are still found too seldom. On dev this raises macro F1, at no cost in micro.
    network.tagger.head.bias.data += 0.6 * setup.class_weights().log()
    result = validate(network, dev, collate)
    logging.getLogger("recipes").info("On dev: %s", result)
    thresholds = result.thresholds | {"role_threshold": _ROLE_THRESHOLD}
    run = {"layers": LAYERS, "neurons": NEURONS, **stages.PASSES}
    about = About(training=(run,), data=tuple(_datasets(setup)))
    config = msgspec.structs.replace(config, about=about, **thresholds)
    centre_inputs(network, setup.sample())
    fix_grids(network, setup.sample())
    folder.mkdir(exist_ok=True)
    export(network, config, setup.splitter.tokenizer, folder)
    news = [sentence for _, sentence in read_news(setup.labels)[:_BACKGROUND_SENTENCES]]
    add_definitions(setup, news, folder)


def install(data: Path, folder: Path) -> None:
    config = ModelFolder(folder).config
    card = tomllib.loads((_HERE / "card.toml").read_text("utf-8"))
    scores = card_scores(eventlens.load(folder), data)
    about = msgspec.structs.replace(config.about, scores=scores, **card)
    if not (folder / files.EXPLAINERS).exists():
        eventlens.load(folder).fit(item for item in records(data / NEWS) if not is_held_out(item))
    labelled = _labels(data, "maven/train") + _labels(data, "maven/train-inferred")
    save_counts(count_labels(labelled), folder)
    for name in files.FILES:
        shutil.copy(folder / name, files.BUILT_IN)
    describe(msgspec.structs.replace(config, about=about), files.BUILT_IN)


def _datasets(setup: Setup) -> list[Dataset]:
    return [
        Dataset(title, len(part), sum(len(sentence.predicates) for sentence in part))
        for name, title in stages.TITLES.items()
        for part in [setup.sets[name]]
    ]


def _labels(data: Path, name: str) -> list[eventlens.Document]:
    return list(eventlens.read(data / f"{name}.jsonl.gz", labels=True))


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--no-install", action="store_true", help="stop before test is scored")
    options = parser.parse_args()
    logging.getLogger("recipes").setLevel(logging.INFO)
    folder = options.work / "model"
    if not (folder / files.DEFINITION_GRAPH).exists():
        options.work.mkdir(parents=True, exist_ok=True)
        setup = Setup(options.data, options.work)
        stages.train(setup)
        write_model(setup, folder)
    if not options.no_install:
        install(options.data, folder)


if __name__ == "__main__":
    main()
