"""Decodes text files whose encoding nobody has stated."""

import codecs
from contextlib import suppress

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)


def to_text(data: bytes) -> str:
    """Decodes by the byte order mark if there is one, or else as UTF-8, Windows-1252 or Latin-1."""
    for marks, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(marks):
            return data.decode(encoding, "replace")
    for encoding in ("utf-8", "windows-1252"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return data.decode("latin-1")
