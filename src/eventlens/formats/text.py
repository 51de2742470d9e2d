"""Plain text: a file is one document, or each of its lines is."""

import io
from collections.abc import Iterator
from typing import IO

from eventlens.data.records import Document
from eventlens.errors import InputError

MAX_DOCUMENT_SIZE = 256 * 2**20  # Bytes of a text file; characters of a line.
SAMPLE = 4 * 2**20  # Bytes that tell the encoding of a file that is streamed.
_TOO_LARGE = f"larger than {MAX_DOCUMENT_SIZE >> 20} MB. Split it into several documents."


def read(stream: io.BufferedReader, name: str) -> Iterator[Document]:
    """Yield the whole stream as one document. Line ends are kept, so offsets match the file."""
    yield Document(decode(stream, name), name, origin=name)


def read_lines(stream: io.BufferedReader, name: str) -> Iterator[Document]:
    """Yield each line as a document, blank ones too, so that results line up with the file."""
    for origin, line in _numbered(opened(stream, name)[1], name):
        yield Document(line.rstrip("\r\n"), origin, origin=origin)


def lines_of(stream: io.BufferedReader, name: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Stream the lines that are not blank, each after its place. Bad bytes become surrogates."""
    lines = _numbered(io.TextIOWrapper(stream, encoding, errors="surrogateescape"), name)
    return ((origin, line) for origin, line in lines if not line.isspace())


def opened(stream: io.BufferedReader, name: str) -> tuple[str, IO[str]]:
    """The first `SAMPLE` bytes as text, and the whole stream in the encoding that they show."""
    buffered = io.BufferedReader(stream, SAMPLE)
    head = buffered.peek()
    if len(head) == SAMPLE:
        # Cut where no character can be in two: at a space, and between UTF-16's units.
        cut = max(head.rfind(b" "), head.rfind(b"\n"), 0) or len(head)
        head = head[: cut + cut % 2]
    text, encoding = _decoded(head, name)
    return text, io.TextIOWrapper(buffered, encoding, newline="")


def decode(stream: io.BufferedReader, name: str) -> str:
    """The whole stream as text."""
    data = stream.read(MAX_DOCUMENT_SIZE + 1)
    if len(data) > MAX_DOCUMENT_SIZE:
        raise InputError(f"{name}: {_TOO_LARGE}")
    return _decoded(data, name)[0]


def _decoded(data: bytes, name: str) -> tuple[str, str]:
    import charset_normalizer  # JSON and --text do not need it, and should start quickly.

    # Left to choose among all code pages, the library takes short Western text for other scripts.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    # Valid UTF-8 is never chance, though the library's best guess can be another for odd text.
    match = min(matches, key=lambda own: own.encoding != "utf_8", default=None)
    if match is None or "\0" in (text := str(match)):
        raise _not_text(name)
    return text, "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _numbered(text: IO[str], name: str) -> Iterator[tuple[str, str]]:
    with text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_DOCUMENT_SIZE + 1), ""), 1):
            if len(line) > MAX_DOCUMENT_SIZE:
                raise InputError(f"{name}:{number}: {_TOO_LARGE}")
            if "\0" in line:
                raise _not_text(f"{name}:{number}")
            yield f"{name}:{number}", line


def _not_text(origin: str) -> InputError:
    return InputError(f"{origin}: binary data, not text. Save the text as UTF-8.")
