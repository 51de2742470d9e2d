"""Mail: the subject and the body are one document, and each readable attachment is another."""

import email
import email.errors
import email.header
import email.utils
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from typing import Any

from eventlens.errors import InputError
from eventlens.io import registry
from eventlens.io.decoding import decode, whole
from eventlens.io.documents import html, metadata
from eventlens.io.reading import ReadOptions
from eventlens.records import Document

MAX_PARTS, MAX_DEPTH, MAX_HEADER = 500, 30, 20_000
_USUAL_HEADERS = ("from", "to", "subject", "date", "content-type", "message-id")


class _Part(Message):
    """Refuses, while the mail is parsed, what would take the parser quadratic time."""

    depth = 0
    parts: list[_Part]

    def attach(self, payload: Any) -> None:
        self.parts = payload.parts = getattr(self, "parts", [])
        self.parts.append(payload)
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH or len(self.parts) > MAX_PARTS:
            raise OverflowError(f"over {MAX_PARTS} parts, or parts nested over {MAX_DEPTH} deep")
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        if len(value) > MAX_HEADER and name.lower().startswith(("content-", "subject")):
            raise OverflowError(f"a header of over {MAX_HEADER:,} characters")
        super().set_raw(name, value)


def read(
    stream: io.BufferedReader, name: str, reading: ReadOptions
) -> Iterator[Document | InputError]:
    try:
        message = email.message_from_bytes(
            whole(stream, name).removeprefix(b"\xef\xbb\xbf").lstrip(), _Part
        )
    except OverflowError as error:
        raise InputError(f"{name}: {error}. Save its text and attachments as files.") from None
    if not any(header in message for header in _USUAL_HEADERS):
        raise InputError(f"{name}: no mail headers. Save it again as .eml, or use --from text.")
    return _documents(message, name, reading)


def _documents(
    message: Message, name: str, reading: ReadOptions
) -> Iterator[Document | InputError]:
    attachments: list[Message] = []
    body = _body(message, attachments, name, reading)
    subject, date = " ".join(_header(message["subject"], name, reading).split()), None
    with suppress(ValueError, OverflowError):
        date = email.utils.parsedate_to_datetime(str(message["date"]))
    text = "\n\n".join(filter(None, [subject, body]))
    yield metadata.document(name, text, title=subject, date=date)
    for number, part in enumerate(attachments, 1):
        origin = f"{name}/{_header(part.get_filename(), name, reading) or number}"
        try:
            yield from _attachment(part, origin, reading)
        except InputError as error:
            yield error


def _attachment(part: Any, name: str, reading: ReadOptions) -> Iterator[Document | InputError]:
    format = registry.BY_SUFFIX.get(registry.suffix(name), "")
    if part.get_content_type() == "message/rfc822":
        yield from _documents(part.get_payload(0), name, reading)
    elif part.is_multipart() or registry.kind_of(name) not in ("text", "document"):
        reading.skips.add("attachments are no text, PDF, Word or HTML file and are not read", name)
    elif name.count(".eml/") > MAX_DEPTH or name.lower().endswith(".gz"):
        reading.skips.add("attachments are packed, or nested too deeply, and are not read", name)
    else:
        stream = io.BufferedReader(io.BytesIO(part.get_payload(decode=True)))
        yield from registry.load(registry.FORMATS[format].reader)(stream, name, reading)


def _body(part: Any, attachments: list[Message], name: str, reading: ReadOptions) -> str:
    """The text of a part. What is no text goes among the `attachments`."""
    kind = part.get_content_type()
    if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
        raise InputError(f"{name}: locked by encryption. Save it decrypted.")
    if kind.startswith("multipart/"):
        if not part.is_multipart():
            raise InputError(f"{name}: damaged (its parts cannot be found). Save it again.")
        if any("CloseBoundary" in type(defect).__name__ for defect in part.defects):
            reading.skips.add("mails are cut short, and are read as far as they go", name)
        texts = [_body(child, attachments, name, reading) for child in part.get_payload()]
        if kind != "multipart/alternative":
            return "\n\n".join(filter(None, texts))
        # The last form is the richest. A plain one is taken only if that is far shorter.
        longest = max(texts, key=len, default="")
        return next((text for text in reversed(texts) if 4 * len(text) >= len(longest)), "")
    if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        attachments.append(part)
        return ""
    text = _decoded(part.get_payload(decode=True), part.get_content_charset(), name, reading)
    if kind == "text/html":
        return html.all_text(html.parse(text, name))
    if str(part.get_param("delsp")).lower() == "yes":  # Such lines may break within a word.
        text = re.sub(r" \r?\n(?:>+ ?)?", "", text)
    return text.strip("\r\n")


def _header(value: Any, name: str, reading: ReadOptions) -> str:
    with suppress(email.errors.HeaderParseError):
        return "".join(
            piece if isinstance(piece, str) else _decoded(piece, charset, name, reading)
            for piece, charset in email.header.decode_header(value or "")
        )
    return str(value)


def _decoded(data: bytes, charset: str | None, name: str, reading: ReadOptions) -> str:
    """Mail programs read ASCII and ISO-8859-1 as Windows-1252."""
    western = (None, "us-ascii", "iso-8859-1", "utf-8", "unknown-8bit")
    return decode(data, name, reading, "cp1252" if charset in western else str(charset))
