"""A toy language whose labels are known, and tiny random encoders to learn it with."""

import random

import torch
import transformers

from eventlens import Argument, Document, Event

PEOPLE = ["the owner", "workers", "the old union", "police"]
THINGS = ["the plant", "a mine", "the big school", "roads"]
VERBS = {"shut down": "Close", "opened": "Open", "liked": None}
WORDS = sorted({*" ".join([*PEOPLE, *THINGS, *VERBS]).split(), "never", "today", "."})
TINY = {
    "vocab_size": 32,
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 256,
}


def toy_documents(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        who, verb, what = (rng.choice(list(options)) for options in (PEOPLE, VERBS, THINGS))
        lead = f"{who} {rng.choice(['', 'never '])}"
        text = f"{lead}{verb} {what}{rng.choice(['', ' today'])}."
        end = len(lead + verb)
        roles = (
            Argument(role="Agent", start=0, end=len(who)),
            Argument(role="Site", start=end + 1, end=end + 1 + len(what)),
        )
        event = Event(
            type=VERBS[verb] or "",
            start=len(lead),
            end=end,
            happened=float("never" not in lead),
            arguments=roles,
        )
        yield Document(text, events=(event,) if VERBS[verb] else ())


def save_encoder(folder, config):
    torch.manual_seed(0)
    vocabulary = {
        word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])
    }
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
