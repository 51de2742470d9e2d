"""Says which extra to install before a feature fails on an import."""

from importlib.util import find_spec

from eventlens.errors import UsageError

_MODULES = {
    "train": ("torch", "transformers", "onnx", "onnxscript", "scipy", "sklearn"),
    "tables": ("pandas", "pyarrow"),
    "scale": ("ray", "pandas", "pyarrow"),
    "serve": ("fastapi", "uvicorn"),
}


def require(extra: str, feature: str, *modules: str) -> None:
    """Raise unless an extra is installed, or those `modules` of it that the feature needs."""
    if missing := [name for name in modules or _MODULES[extra] if find_spec(name) is None]:
        raise UsageError(
            f'{feature} needs the "{extra}" extra ({missing[0]} is missing). '
            f'In the eventlens checkout, run: pip install ".[{extra}]"'
        )
