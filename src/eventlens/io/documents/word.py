"""Word files: the body, its tables and text boxes, then footnotes. Not headers or footers."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from eventlens.errors import InputError
from eventlens.io.archives import open_archive, xml_blocks
from eventlens.io.documents import metadata
from eventlens.io.reading import ReadOptions
from eventlens.records import Document

MAX_UNPACKED, MAX_TAGS = 512 * 2**20, 4_000_000
_PARAGRAPH, _RUN, _TEXT = qn("w:p"), qn("w:r"), qn("w:t")
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Text that was deleted or moved away with changes tracked, and a text box's copy for old readers.
_LEFT_OUT = (qn("w:del"), qn("w:moveFrom"), "{*}Fallback")
_HIDDEN, _STYLE = f"{qn('w:rPr')}/{qn('w:vanish')}", f"{qn('w:pPr')}/{qn('w:pStyle')}"


def read(stream: io.BufferedReader, name: str, reading: ReadOptions) -> Iterator[Document]:
    """Tracked changes are read as accepted."""
    try:
        archive, tags = open_archive(stream, name, ".docx", MAX_UNPACKED), 0
        for _, block in xml_blocks(archive):
            if (tags := tags + block.count(b"<")) > MAX_TAGS:
                raise InputError(f"{name}: over {MAX_TAGS:,} XML tags. Split it.")
        package = docx.Document(archive.fp)
        parts = [package.element.body]
        parts += [
            parse_xml(link.target_part.blob)
            for link in package.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        # Asked for properties that a file lacks, the library would make some up.
        stated = any(link.reltype.endswith("/core-properties") for link in _links(package))
        title = package.core_properties.title if stated else None
        date = package.core_properties.created if stated else None
        text = "\n\n".join(
            paragraph for part in parts for paragraph in _paragraphs(part) if paragraph
        )
    except InputError, MemoryError:
        raise
    except Exception as error:  # ZIP, XML and the library each have errors of their own.
        raise InputError(
            f"{name}: not a whole Word file ({error}). Copy it, or save it as .docx, again."
        ) from None
    if parts[0].find(qn("w:altChunk")) is not None:
        reading.skips.add("Word files embed another, which is read once Word saves them", name)
    if not text:
        reading.skips.add("Word files hold no text (pictures are not read)", name)
    yield metadata.document(name, text, title=title, date=date)


def _links(package: Any) -> Any:
    return package.part.package.rels.values()


def _paragraphs(part: Any) -> Iterator[str]:
    for unwanted in list(part.iter(*_LEFT_OUT)):
        unwanted.clear()
    texts: dict[Any, list[str]] = {paragraph: [] for paragraph in part.iter(_PARAGRAPH)}
    for run in part.iter(_RUN):
        hidden = run.find(_HIDDEN)
        if hidden is None or hidden.get(qn("w:val")) in ("0", "false"):
            texts.get(next(run.iterancestors(_PARAGRAPH), None), []).extend(
                (child.text or "") if child.tag == _TEXT else _CHARACTERS.get(child.tag, "")
                for child in run
            )
    for paragraph, pieces in texts.items():
        style = paragraph.find(_STYLE)
        if style is None or not style.get(qn("w:val"), "").startswith("TOC"):
            yield "".join(pieces).strip()
