"""Plain text: a file is one document, or each of its lines is."""

import io
from collections.abc import Iterator

import charset_normalizer

from eventlens.data.records import Document
from eventlens.errors import InputError

MAX_DOCUMENT_SIZE = 256 * 2**20  # Bytes of a text file; characters of a line.
_TOO_LARGE = f"larger than {MAX_DOCUMENT_SIZE >> 20} MB. Split it into several documents."


def read(stream: io.BufferedReader, name: str) -> Iterator[Document]:
    """Yield the whole stream as one document. Line ends are kept, so offsets match the file."""
    yield Document(decode(stream, name), name, origin=name)


def read_lines(stream: io.BufferedReader, name: str) -> Iterator[Document]:
    """Yield each line as a document, blank ones too, so that results line up with the file."""
    for number, line in enumerate(io.StringIO(decode(stream, name), newline=""), 1):
        origin = f"{name}:{number}"
        yield Document(line.rstrip("\r\n"), origin, origin=origin)


def lines_of(stream: io.BufferedReader, name: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Stream the lines that are not blank, each after its place. Bad bytes become surrogates."""
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_DOCUMENT_SIZE + 1), ""), 1):
            if len(line) > MAX_DOCUMENT_SIZE:
                raise InputError(f"{name}:{number}: {_TOO_LARGE}")
            if "\0" in line:
                raise _not_text(f"{name}:{number}")
            if not line.isspace():
                yield f"{name}:{number}", line


def decode(stream: io.BufferedReader, name: str) -> str:
    """The whole stream as text."""
    data = stream.read(MAX_DOCUMENT_SIZE + 1)
    if len(data) > MAX_DOCUMENT_SIZE:
        raise InputError(f"{name}: {_TOO_LARGE}")
    # Left to choose among all code pages, the library takes short Western text for other scripts.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    ).best()
    text = "\0" if match is None else str(match)
    if "\0" in text:
        raise _not_text(name)
    return text


def _not_text(origin: str) -> InputError:
    return InputError(f"{origin}: binary data, not text. Save the text as UTF-8.")
