"""The loss of a batch of sentences: a sum over whichever labels they have."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eventlens.model.arguments import NO_ROLE
from eventlens.model.types import IMPOSSIBLE
from eventlens.networks.padding import padded
from eventlens.networks.reader import role_log_probabilities
from recipes.frozen import Vocabulary
from recipes.learner import SHARPNESS, Learner
from recipes.sentences import Predicate, Sentence

WEIGHTS = {
    "types": 1.0,
    "kinds": 0.5,
    "senses": 0.3,
    "distance": 1.0,
    "word": 0.35,
    "context": 0.4,
    "happened": 3.0,
    "roles": 0.9,
}
_MUCH_HIDDEN = 0.08  # The share of sentences in which any number of words is hidden.
_HIDDEN, _HIDDEN_TRIGGERS = 0.02, 0.04  # The shares of words in the others.
_READABLE = 0.35  # With more of a sentence hidden, its roles and `happened` are not learned.
_CONTEXT_REACH = 8.0  # Words, over which a neighbour's weight falls by a factor of e.
_FEWER_ROLES = 0.25  # The share of events that lose some roles, as a user's type may lack them.
_MOST_SENSES = 24

Placed = list[tuple[int, Predicate]]


def losses(
    learner: Learner,
    sentences: Sequence[Sentence],
    random: np.random.Generator,
    *,
    vocabulary: Vocabulary,
    class_weights: Tensor,
) -> dict[str, Tensor]:
    """The terms of `WEIGHTS`, not yet weighted. A hidden word keeps its labels."""
    vectors, visible = _encoded(learner, sentences, random)
    terms = {}
    shares = padded([sentence.shares for sentence in sentences])
    if (taught := shares.any(-1)).any():
        classes = padded([sentence.classes for sentence in sentences])[taught]
        chosen = learner.classify(vectors[taught]).log_softmax(-1).gather(1, classes)
        terms["types"] = -(chosen * shares[taught] * class_weights[classes]).sum()
    allowed = padded([sentence.kinds for sentence in sentences], True)
    kinds = learner.kinds(vectors).float().log_softmax(-1)
    terms["kinds"] = -kinds.masked_fill(~allowed, IMPOSSIBLE).logsumexp(-1).sum()

    placed = [(n, predicate) for n, s in enumerate(sentences) for predicate in s.predicates]
    if sensed := [pair for pair in placed if any(pair[1].senses)]:
        terms |= _sense_losses(learner, vectors, sensed, int(random.integers(2)))
    rows = [np.array([vocabulary.rows.get(word, 0) for word in s.words]) for s in sentences]
    terms |= _word_losses(learner, vectors, padded(rows) * padded(visible), vocabulary)
    return terms | _reader_losses(learner, vectors, sentences, visible, random)


def reader_alone(
    learner: Learner, sentences: Sequence[Sentence], random: np.random.Generator
) -> dict[str, Tensor]:
    """The reader's terms, with the tagger frozen, so that triggers stay as they are."""
    learner.network.tagger.eval()
    with torch.no_grad():
        vectors, visible = _encoded(learner, sentences, random)
    return _reader_losses(learner, vectors, sentences, visible, random)


def _encoded(
    learner: Learner, sentences: Sequence[Sentence], random: np.random.Generator
) -> tuple[Tensor, list[np.ndarray]]:
    """The words' vectors, and which words were visible."""
    visible = [_visible(sentence, random) for sentence in sentences]
    mask_id = learner.config.mask_id
    vectors = learner.encode(
        [s.window.masked(seen, mask_id) for s, seen in zip(sentences, visible, strict=True)],
        [sentence.window.firsts[:-1] for sentence in sentences],
    )
    return vectors, visible


def has_reading(predicate: Predicate) -> bool:
    """Whether it has labels for the event reader."""
    return (predicate.arguments, predicate.happened) != (None, None)


def _visible(sentence: Sentence, random: np.random.Generator) -> np.ndarray:
    """Explanations hide words, and a hidden trigger teaches the model to read its context."""
    rates = np.full(len(sentence.words), _HIDDEN)
    rates[[p.words.start for p in sentence.predicates if p.senses]] = _HIDDEN_TRIGGERS
    if random.random() < _MUCH_HIDDEN:
        rates[:] = random.random()
    return random.random(len(rates)) >= rates


def _sense_losses(
    learner: Learner, vectors: Tensor, placed: Placed, view: int
) -> dict[str, Tensor]:
    """A word must tell its sense from the others of each inventory, and lie near its description.

    Without the second term, near synonyms would be pushed apart, and a user's type is broad.
    """
    at = [number for number, _ in placed], [predicate.words.start for _, predicate in placed]
    projected = learner.project(learner.sense, vectors[at])
    total, target = torch.zeros(()), torch.zeros_like(projected)
    for inventory, senses in enumerate(learner.ranges):
        rows = [row for row, (_, predicate) in enumerate(placed) if predicate.senses[inventory]]
        if not rows:
            continue
        sets = [np.array(placed[row][1].senses[inventory][:_MOST_SENSES]) for row in rows]
        right = padded([members - senses.start for members in sets], -1)
        descriptions = learner.descriptions[view, senses.start : senses.stop]
        logits = (projected[rows] @ descriptions.T).float() * SHARPNESS
        of_right = logits.gather(1, right.clamp(min=0)).masked_fill(right < 0, IMPOSSIBLE)
        total = total + (logits.logsumexp(1) - of_right.logsumexp(1)).sum()
        target[rows] += (of_right.detach().softmax(1)[..., None] * descriptions[right]).sum(1)
    return {"senses": total, "distance": (projected - functional.normalize(target)).square().sum()}


def _word_losses(
    learner: Learner, vectors: Tensor, rows: Tensor, vocabulary: Vocabulary
) -> dict[str, Tensor]:
    """These need no labels, and keep what the encoder knows of words that no corpus labels."""
    weights, words = vocabulary.weights[rows], vocabulary.vectors[rows]
    places = torch.arange(rows.shape[1])
    nearness = (-(places - places[:, None]).abs() / _CONTEXT_REACH).exp().fill_diagonal_(0)
    around = (nearness * weights[:, None]) @ words
    counted = weights > 0.2
    vectors, terms = vectors[counted], {}
    for name, targets in (("word", words[counted]), ("context", around[counted].float())):
        error = learner.project(getattr(learner, name), vectors) - functional.normalize(targets)
        terms[name] = error.square().sum(1) @ weights[counted]
    return {name: term.float() for name, term in terms.items()}


def _reader_losses(
    learner: Learner,
    vectors: Tensor,
    batch: Sequence[Sentence],
    visible: Sequence[np.ndarray],
    random: np.random.Generator,
) -> dict[str, Tensor]:
    """An untyped event gets a random type, which teaches that `happened` holds for any."""
    placed = [
        (number, predicate)
        for number, sentence in enumerate(batch)
        for predicate in filter(has_reading, sentence.predicates)
        if 1 - visible[number].mean() < _READABLE
    ]
    if not placed:
        return {}
    lengths = torch.tensor([len(sentence.words) for sentence in batch])
    predicates = [predicate for _, predicate in placed]
    sentences = torch.tensor([number for number, _ in placed])

    def type_of(predicate: Predicate) -> int:
        if predicate.type is not None:
            return predicate.type
        return int(random.choice(learner.ranges[2 * int(random.integers(2))]))

    triggers = torch.tensor([(p.words.start, p.words.stop, type_of(p)) for p in predicates])
    states, happened = learner.reader.read(vectors, lengths, sentences, triggers)
    terms = {}
    if known := [n for n, predicate in enumerate(predicates) if predicate.happened is not None]:
        truth = torch.tensor([predicates[n].happened for n in known])
        terms["happened"] = functional.binary_cross_entropy_with_logits(
            happened[known].float(), truth, reduction="sum"
        )
    labelled = [n for n, predicate in enumerate(predicates) if predicate.arguments is not None]
    # Slots apart from frames' roles, which are many more, so that little of either is padding.
    for few in (True, False):
        if part := [n for n in labelled if (len(predicates[n].roles) <= 4) == few]:
            given = states[part], lengths[sentences[part]], [predicates[n] for n in part]
            terms["roles"] = terms.get("roles", 0) + _role_loss(learner, *given, random)
    return terms


def _role_loss(
    learner: Learner,
    states: Tensor,
    lengths: Tensor,
    predicates: Sequence[Predicate],
    random: np.random.Generator,
) -> Tensor:
    roles = padded([np.array(predicate.roles, int) for predicate in predicates], NO_ROLE).numpy()
    fewer = random.random((len(roles), 1)) < _FEWER_ROLES
    roles[fewer & (random.random(roles.shape) < 0.4)] = NO_ROLE
    truth = np.zeros((len(roles), states.shape[1], states.shape[1]), np.int64)
    for row, predicate in enumerate(predicates):
        for words, role, _ in predicate.arguments or ():
            if roles[row, role] != NO_ROLE:
                truth[row, words.start, words.stop - 1] = 1 + role
    # Span scores are differences of running sums, which bf16 is too coarse for.
    with torch.autocast("cpu", enabled=False):
        spans = learner.reader.score_spans(states.float(), lengths, torch.from_numpy(roles))
    return functional.nll_loss(
        role_log_probabilities(spans), torch.from_numpy(truth), reduction="sum"
    )
