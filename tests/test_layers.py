import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import eventlens

PACKAGE = Path(eventlens.__file__).parent
# Those on one line do not import each other either.
LAYERS = [
    "errors locations version",
    "extras atomic progress executor records",
    "skips factuality",
    "text",
    "io scoring",
    "model",
    "pipeline schemas",
    "explanation incidents",
    "networks",
    "training",
    "architectures saliency_ed tae",
    "analysis",
    "views",
    "api",
    "project",
    "bulk_runs server integrations",
    "__init__",
    "cli",
    "__main__",
]
RANKS = {name: rank for rank, line in enumerate(LAYERS) for name in line.split()}
FILES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): file
    for file in PACKAGE.rglob("*.py")
}


def imported(module, source):
    """The package's modules that the source imports, in any form and at any depth."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names = [f"{base}.{alias.name}" for alias in node.names]
        for name in (name for name in names if name.split(".")[0] == "eventlens"):
            forms = (name, f"{name}.__init__", parent := name.rpartition(".")[0])
            yield next((own for own in forms if own in FILES), f"{parent}.__init__")


def upward(module, source):
    own, layers = module.split(".")[1], (name.split(".")[1] for name in imported(module, source))
    return {layer for layer in layers if layer != own and RANKS[layer] >= RANKS[own]}


def test_each_layer_imports_only_earlier_ones():
    found = {module: upward(module, file.read_text("utf-8")) for module, file in FILES.items()}
    assert {module: layers for module, layers in found.items() if layers} == {}


@pytest.mark.parametrize(
    "statement",
    [
        "import eventlens",
        "import eventlens.views.page as page",
        "from eventlens import views",
        "from eventlens import load",
        "from ..views.page import results",
        "from .. import views",
        "def later():\n    from eventlens.views import page",
    ],
)
def test_every_form_of_upward_import_is_seen(statement):
    assert upward("eventlens.text.windows", statement)


def test_no_import_cycle():
    graph = {name: set(imported(name, file.read_text("utf-8"))) for name, file in FILES.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(FILES)


def test_no_folder_is_crowded():
    for folder in {file.parent for file in FILES.values()}:
        assert len(list(folder.glob("[!_]*.py"))) <= 13, folder


def test_the_built_in_model_fits_60_mb_and_names_no_local_path():
    files = [file for file in (PACKAGE / "builtin").iterdir() if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 60e6
    assert not any(b"site-packages" in file.read_bytes() for file in files)
