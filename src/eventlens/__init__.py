"""Finds the events in text, and shows why it found each.

>>> import eventlens
>>> [event.type for event in eventlens.load().detect("Police arrested him.").events]
['Arrest']
"""

import gc

# Searching what is being imported for garbage would take a twentieth of a cold start.
_was_collecting = gc.isenabled()
gc.disable()
try:
    from eventlens.analysis.diagnosis.findings import Diagnosis
    from eventlens.analysis.results import Atlas, Comparison
    from eventlens.api.detector import Detector, load
    from eventlens.api.output import write
    from eventlens.api.studies import write_study
    from eventlens.api.training import train
    from eventlens.bulk_runs.run import BulkRun, bulk
    from eventlens.errors import EventlensError, InputError, ModelError, UsageError
    from eventlens.incidents.records import (
        Evidence,
        Incident,
        Incidents,
        Mention,
        Place,
        SourceDocument,
    )
    from eventlens.integrations.pandas import to_pandas
    from eventlens.io.feed import Feed, read
    from eventlens.records import (
        Argument,
        Candidate,
        Completeness,
        Cue,
        Document,
        Event,
        Explanation,
        Flip,
        LabelCount,
        NearExample,
        Neuron,
        Part,
        Reason,
        Rival,
        Span,
        Structure,
        Support,
        WordWeight,
    )
    from eventlens.saliency_ed.settings import Settings
    from eventlens.scoring.evaluation import Evaluation, evaluate
    from eventlens.version import __version__ as __version__
finally:
    if not gc.get_freeze_count():  # This makes all objects old, or the next search would see them.
        gc.freeze()
        gc.unfreeze()
    if _was_collecting:
        gc.enable()

__all__ = [
    "Argument",
    "Atlas",
    "BulkRun",
    "Candidate",
    "Comparison",
    "Completeness",
    "Cue",
    "Detector",
    "Diagnosis",
    "Document",
    "Evaluation",
    "Event",
    "EventlensError",
    "Evidence",
    "Explanation",
    "Feed",
    "Flip",
    "Incident",
    "Incidents",
    "InputError",
    "LabelCount",
    "Mention",
    "ModelError",
    "NearExample",
    "Neuron",
    "Part",
    "Place",
    "Reason",
    "Rival",
    "Settings",
    "SourceDocument",
    "Span",
    "Structure",
    "Support",
    "UsageError",
    "WordWeight",
    "bulk",
    "evaluate",
    "load",
    "read",
    "to_pandas",
    "train",
    "write",
    "write_study",
]
