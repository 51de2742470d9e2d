"""Says which extra to install before a feature fails on an import."""

from importlib.util import find_spec

from eventlens.errors import UsageError

_TRAIN = ("torch", "transformers", "onnx", "onnxscript", "scipy", "sklearn")


def require_train(feature: str) -> None:
    """Raise unless the `train` extra is installed."""
    if missing := [name for name in _TRAIN if find_spec(name) is None]:
        raise UsageError(
            f'{feature} needs the "train" extra ({missing[0]} is missing). '
            'In the eventlens checkout, run: pip install ".[train]"'
        )
