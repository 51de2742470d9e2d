"""Training from a tiny random encoder, on a toy language whose labels are known."""

import json
import logging

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

import eventlens
from eventlens import Document, Event, Settings
from eventlens.cli import run
from eventlens.model.arguments import Queries
from eventlens.model.folder import EXPLAINERS, FILES, ModelFolder
from eventlens.networks.reader import best_roles, role_log_probabilities
from eventlens.networks.recurrent import BothWays
from eventlens.networks.weights import load_network
from eventlens.pipeline.runner import Pipeline
from eventlens.training import job as job
from eventlens.training import loop, optimiser
from tests.samples import NEWS
from tests.toy import save_encoder, toy_documents


@pytest.fixture(scope="module")
def model(tmp_path_factory, encoder):
    """Trained as a user would, without a dev file."""
    folder = tmp_path_factory.mktemp("run")
    eventlens.write(toy_documents(400, 0), folder / "train.jsonl")
    options = (
        f"--encoder {encoder} --trigger-layers 1 --epochs 8 --batch-pieces 128 --learning-rate 2e-3"
    )
    assert (
        run(["train", str(folder / "train.jsonl"), "-o", str(folder / "model"), *options.split()])
        == 0
    )
    return folder / "model"


def test_the_model_learns_triggers_roles_and_happened(model):
    result = eventlens.load(model).evaluate(toy_documents(100, 1))
    assert result.types.keys() == {"Close", "Open"}
    assert min(result.micro.f1, result.arguments.f1, result.happened.accuracy) > 95


def test_a_trigger_of_two_words_is_predicted_whole_and_explained(model):
    [event] = eventlens.load(model).explain("Workers shut down the plant.").events
    assert (event.type, event.text) == ("Close", "shut down")
    assert [part.role for part in event.explanation.parts] == [None, "Agent", "Site", None]


def test_the_folder_describes_itself(model):
    assert sorted(file.name for file in model.iterdir()) == sorted(
        name for name in FILES if name != EXPLAINERS and not name.startswith("definitions")
    )
    assert json.loads((model / "model.json").read_text())["format_version"] == 3
    assert "train.jsonl: 400 documents" in (model / "README.md").read_text()


def test_a_model_is_not_overwritten_unasked(cli, model):
    cli("train", model.parent / "train.jsonl", "-o", model).assert_error(2, "--overwrite")


@pytest.mark.parametrize("which", ["built in", "trained"])
@torch.no_grad()
def test_pytorch_and_onnx_runtime_agree(which, model):
    folder = ModelFolder(model if which == "trained" else None)
    texts = [d.text for d in toy_documents(20, 2)] if which == "trained" else NEWS
    network, pipeline = load_network(folder), Pipeline(folder)
    gaps = []
    for window in (window for text in texts for window in pipeline.splitter.windows(text)):
        tagged = pipeline.tag(window)
        vectors = network.tagger.encode(
            torch.tensor(window.ids)[None], torch.tensor(window.rows)[None]
        )
        gaps.append(
            np.abs(
                network.tagger.classify(vectors)[0, 1:-1].softmax(-1).numpy() - tagged.probabilities
            ).max()
        )
        if tagged.triggers:
            triggers, roles = Queries(folder.config)(tagged.triggers)
            [details] = pipeline.network.read([(tagged.triggers, tagged.vectors)])
            lengths, sentences = (
                torch.tensor([len(window)]),
                torch.zeros(len(triggers), dtype=torch.int64),
            )
            states, logits = network.reader.read(
                network.reader.contextualise(vectors), lengths, sentences, torch.tensor(triggers)
            )
            expected = best_roles(network.reader.score_spans(states, lengths, torch.tensor(roles)))[
                0
            ]
            for own, spans, logit in zip(details, expected, logits, strict=True):
                gaps += [abs(spans[a.words[0], a.words[-1]] - a.score) for a in own.arguments]
                gaps += [] if own.happened is None else [abs(logit.sigmoid() - own.happened)]
                if spans.max() > folder.config.role_threshold + 0.15:
                    assert own.arguments
    # The two differ by the rounding of activations to 8 bits.
    assert np.mean(gaps) < 0.03
    assert max(gaps) < 0.2


@torch.no_grad()
def test_the_short_cut_through_the_last_layer_equals_the_encoders_own_pass():
    tagger = load_network(ModelFolder()).tagger
    ids, rows = (
        torch.tensor([[101, 2610, 4727, 2032, 102], [101, 7597, 102, 0, 0]]),
        torch.tensor([[3, 1], [0, 2]]),
    )
    expected = tagger.encoder(ids, attention_mask=ids > 0).last_hidden_state[[[0], [1]], rows]
    assert torch.allclose(tagger.encode(ids, rows, ids > 0), expected, atol=1e-5)


@torch.no_grad()
def test_padding_does_not_reach_the_recurrent_layer():
    layer, vectors = BothWays(4, 8), torch.randn(1, 6, 4)
    assert torch.allclose(
        layer(vectors, torch.tensor([4]))[:, :4],
        layer(vectors[:, :4], torch.tensor([4])),
        atol=1e-6,
    )


def test_the_probability_in_detection_is_that_of_the_loss():
    logits = torch.randn(2, 3, 4, 4, generator=torch.Generator().manual_seed(0)) * 5
    assert torch.allclose(
        best_roles(logits)[0], role_log_probabilities(logits)[:, 1:].exp().amax(1), atol=1e-6
    )


def test_an_encoder_of_another_family(tmp_path):
    config = transformers.DistilBertConfig(
        vocab_size=32, dim=32, n_layers=1, n_heads=2, hidden_dim=64
    )
    settings = Settings(
        encoder=save_encoder(tmp_path / "encoder", config),
        precision="float32",
        epochs=6,
        batch_pieces=128,
        learning_rate=2e-3,
    )
    triggers = [
        d.with_events(Event(type=e.type, start=e.start, end=e.end) for e in d.events)
        for d in toy_documents(300, 0)
    ]
    detector = eventlens.load(eventlens.train(triggers, tmp_path / "model", settings=settings))
    [event] = detector.explain("Police opened a mine.").events
    assert (event.type, event.arguments, event.happened) == ("Open", (), None)


@pytest.fixture
def weights_of(monkeypatch, tmp_path):
    """Trains, and returns the weights and config in place of exporting them."""
    exported = []
    monkeypatch.setattr(
        "eventlens.training.run.export",
        lambda network, config, *_: exported.append((network.state_dict(), config)),
    )

    def train(documents=None, **options):
        settings = Settings(epochs=2, batch_pieces=64, device="cpu", **options)
        labels = documents or toy_documents(60, 0)
        eventlens.train(labels, tmp_path / "model", settings=settings, overwrite=True)
        return exported.pop()

    return train


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def test_a_resumed_run_ends_as_an_unbroken_one(weights_of, encoder, monkeypatch, caplog):
    unbroken, _ = weights_of(encoder=encoder)
    assert not same(unbroken, weights_of(encoder=encoder, seed=1)[0])
    steps, loss = iter(range(10)), loop.loss

    def interrupted(*arguments):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return loss(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "loss", interrupted)
        patch.setattr(loop, "_SAVE_EVERY_SECONDS", 0)
        with pytest.raises(KeyboardInterrupt):
            weights_of(encoder=encoder)
    with pytest.raises(eventlens.UsageError, match="other data or options"):
        weights_of(encoder=encoder, masking=0.5)
    with caplog.at_level(logging.INFO, "eventlens"):
        assert same(unbroken, weights_of(encoder=encoder)[0])
    assert "Resuming at step 10" in caplog.text


def test_training_in_bf16(weights_of, encoder, monkeypatch):
    full, _ = weights_of(encoder=encoder)
    monkeypatch.setattr(
        optimiser, "has_bf16", lambda device, real=optimiser.has_bf16: not real(device)
    )
    other, _ = weights_of(encoder=encoder)
    assert not same(full, other)
    assert torch.allclose(full["tagger.head.bias"], other["tagger.head.bias"], atol=0.02)


def test_int8_is_given_up_where_it_hurts(weights_of, model, monkeypatch):
    documents = list(toy_documents(200, 3))
    assert weights_of(documents, start_from=str(model))[1].precision == "int8"
    monkeypatch.setattr(
        "eventlens.networks.quantisation._TABLE_LEVELS", 0.4
    )  # Every piece rounds to 0.
    assert weights_of(documents, start_from=str(model))[1].precision == "float32"


def test_frozen_triggers_stay_as_they_were(weights_of, model):
    before = load_network(ModelFolder(model)).state_dict()
    after, config = weights_of(start_from=str(model), freeze_triggers=True)
    assert same(
        {name: value for name, value in before.items() if name.startswith("tagger.")}, after
    )
    assert not same(before, after)
    assert config.threshold == ModelFolder(model).config.threshold


def test_a_starting_models_types_carry_over_by_name(weights_of, model):
    documents = [
        d.with_events(
            e if e.type == "Open" else Event(type="Zap", start=e.start, end=e.end) for e in d.events
        )
        for d in toy_documents(60, 0)
    ]
    after, config = weights_of(
        documents, start_from=str(model), head_learning_rate=1e-12, calibrate=False
    )
    assert config.type_names == ["Open", "Zap"]
    assert torch.allclose(
        after["tagger.head.weight"][2],
        load_file(model / "weights.safetensors")["tagger.head.weight"][3],
    )


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [
        ("Attack", {}, "builtin"),
        ("Zap", {}, None),
        ("Attack", {"layers": 6}, None),
        ("Attack", {"architecture": "lstm"}, None),
    ],
)
def test_the_built_in_models_own_types_start_from_it(
    monkeypatch, tmp_path, caplog, name, options, start
):
    jobs = []
    monkeypatch.setattr("eventlens.training.run.train_network", lambda own, _: jobs.append(own))
    documents = [Document(text, events=(Event(type=name, start=0, end=3),)) for text in NEWS]
    eventlens.train(documents, tmp_path, settings=Settings(**options))
    assert jobs[0].settings.start_from == start
    assert ("CC BY-SA" in caplog.text) == bool(start)


def test_dev_is_set_aside_by_group():
    documents = [
        Document(d.text, events=d.events, extra={"group": n % 20})
        for n, d in enumerate(toy_documents(200, 0))
    ]
    kept, dev = job.set_aside(documents, 0)
    assert (len(kept), len(dev)) == (180, 20)
    assert not {d.extra["group"] for d in kept} & {d.extra["group"] for d in dev}


@pytest.mark.parametrize(
    ("lines", "options", "status", "words"),
    [
        (0, [], 1, "no labelled trigger"),
        (150, ["--encoder", "no/such-encoder"], 1, "no/such-encoder"),
        (150, ["--start-from", "builtin", "--freeze-triggers"], 2, "'Close'"),
    ],
)
def test_training_that_cannot_start(cli, tmp_path, lines, options, status, words):
    eventlens.write(toy_documents(lines, 0), tmp_path / "a.jsonl")
    cli(
        "train",
        tmp_path / "a.jsonl",
        "--dev",
        tmp_path / "a.jsonl",
        "-o",
        tmp_path / "model",
        *options,
    ).assert_error(status, words)
    assert not (tmp_path / "model").exists()
