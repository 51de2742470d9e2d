"""The manual's examples run, and its links lead somewhere."""

import csv
import re
import shlex
from pathlib import Path

import httpx
import pytest

import eventlens
from eventlens.cli import app
from tests.samples import NEWS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(f"```{language}\n(.*?)```", re.DOTALL)
    pages = (page for page in PAGES if page.name != "tutorial.md")  # It has a test of its own.
    return [block for page in pages for block in pattern.findall(page.read_text("utf-8"))]


SCHEMA = blocks("toml")[0]
COMMANDS = [
    line
    for block in blocks("sh")
    for line in block.splitlines()
    if re.match("eventlens (detect|explain|incidents|info)", line)
    and not re.search("my-model|archive/|news/|incidents events/", line)
]


@pytest.mark.parametrize("line", re.findall("^eventlens .*", "\n".join(blocks("sh")), re.MULTILINE))
def test_every_command_shown_has_those_options(line):
    """The slow ones too, which the tutorial's test and their own run on toy data."""
    name, *arguments = shlex.split(line, comments=True)[1:]
    assert app.commands[name].make_context(name, arguments).args == []


def test_the_reference_lists_every_command_and_call(detector):
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+)` \| ", text, re.MULTILINE)) >= set(app.commands)
    owners = [(eventlens, eventlens.__all__), (detector, dir(detector))]
    calls = {
        n for own, names in owners for n in names if n[0].islower() and callable(getattr(own, n))
    }
    assert {name for name in calls if f"{name}(" not in text} == set()


@pytest.fixture
def articles(tmp_path, monkeypatch):
    (tmp_path / "articles").mkdir()
    (tmp_path / "articles" / "a.txt").write_text(NEWS[1])
    (tmp_path / "types.toml").write_text(SCHEMA)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(cli, articles, command):
    arguments = shlex.split(command, comments=True)[1:]
    result = cli(*arguments)
    assert result.status == 0
    # A tool's format names what it cannot hold.
    remarks = [
        s for s in result.err.splitlines() if not s.startswith(("Done", "Wrote", "Indexing"))
    ]
    assert not remarks or "--to" in arguments
    written = articles / arguments[arguments.index("-o") + 1] if "-o" in arguments else None
    if written and written.is_dir():
        assert "Attack" in str(list(eventlens.read(written, labels=True)))
    else:
        assert re.search("[Aa]ttack", written.read_text("utf-8")) if written else result.out


def test_the_readmes_first_command_gives_its_table(cli):
    readme = PAGES[0].read_text("utf-8")
    header, _, *shown = (
        re.search(r"^\| type \| date .*?\n\n", readme, re.M | re.S)[0].strip().split("\n")
    )
    rows = csv.DictReader(cli("incidents", ROOT / "docs/news.csv", "--to", "csv").out.splitlines())
    names = header.strip("| ").split(" | ")
    assert [f"| {' | '.join(row[name] for name in names)} |" for row in rows] == shown


def test_the_readmes_own_type_gives_its_table(cli, articles):
    readme = PAGES[0].read_text("utf-8")
    [command] = re.findall("^eventlens (detect --schema .*)", readme, re.MULTILINE)
    (articles / "news").mkdir()
    (articles / "news" / "a.txt").write_text(
        " ".join(re.findall(r"^\| Layoff .*\| (.*) \|$", readme, re.MULTILINE))
    )
    assert cli(*shlex.split(command)).status == 0
    columns = "type", "trigger", "actor", "target", "time", "sentence"
    with (articles / "layoffs.csv").open(encoding="utf-8-sig") as stream:
        rows = [
            f"| {' | '.join(row[name] for name in columns)} |" for row in csv.DictReader(stream)
        ]
    assert rows == re.findall(r"^\| Layoff .*", readme, re.MULTILINE)
    assert len(rows) == 2


@pytest.mark.parametrize("command", re.findall("^curl .*", "\n".join(blocks("sh")), re.MULTILINE))
def test_requests(service, command):
    _, _, body, url = shlex.split(command)
    url = url.replace("http://127.0.0.1:8000/", service)
    assert '"type"' in httpx.post(url, content=body, trust_env=False).raise_for_status().text


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: str(len(code)))
def test_python(articles, capsys, code):
    exec(code, {})
    assert re.search("Attack|Bodily_harm", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("block", "command", "text"),
    [(0, "explain", "Troops took the town."), (1, "detect", "Rebels attacked the port on Monday.")],
)
def test_the_manual_shows_what_the_command_prints(cli, monkeypatch, block, command, text):
    def without_figures(text):  # Their last digit may differ between processors.
        return re.sub(r"[\d█ ]+", " ", text).split()

    monkeypatch.setenv("COLUMNS", "80")
    shown = cli(command, "--text", text, "--to", "view").out
    assert without_figures(shown)[:40] == without_figures(blocks("text")[block])[:40]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            heading = f"# {anchor.replace('-', ' ')}[?]?\n"
            assert re.search(heading, target.read_text("utf-8").lower())
