"""Source files as UTF-8 text, whatever encoding they are saved in."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from encodings.aliases import aliases
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.workspace.build_settings import build_encoding, editor_encoding
from bugsieve.workspace.edits import TextEdit, apply

UTF_8 = "utf-8"
DECLARE_ENCODING = "it is not UTF-8, so set its encoding in the build, or as `encoding` in bugsieve.toml"
_NOT_WINDOWS_1252 = re.compile(rb"[\x81\x8d\x8f\x90\x9d]")
_CODECS = {name.replace("_", ""): codec for alias, codec in aliases.items() for name in (alias, codec)} | {
    "windows31j": "cp932",
    "xwindows949": "cp949",
    "utf8bom": UTF_8,
}
"""Java and VS Code spell many encodings without the punctuation that Python expects."""


def _escape_for_java(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    units = error.object[error.start : error.end].encode("utf-16-be", "surrogatepass")
    return "".join(f"\\u{unit}" for unit in units.hex(" ", 2).split()), error.end


codecs.register_error("java", _escape_for_java)


def _codec(name: str) -> str:
    with suppress(LookupError):
        codec = codecs.lookup(_CODECS.get(re.sub(r"[\W_]", "", name.lower()), name)).name
        if "a".encode(codec) == b"a":
            return codec
    raise InputError(f"the encoding {name} is unknown, or does not keep ASCII")


def _encoded(data: bytes, encoding: str) -> bytes:
    return data if encoding == UTF_8 else data.decode(UTF_8, "surrogatepass").encode(encoding, "java")


@dataclass(frozen=True)
class TextFile:
    path: Path
    data: bytes
    """The text in UTF-8. All offsets count in it."""
    saved: bytes
    """The same text in the file's own encoding."""
    encoding: str = ""
    """Empty for plain ASCII, whose encoding matters only once an edit adds another character."""
    is_encoding_assumed: bool = False

    def offset(self, position: int) -> int:
        """Returns where an offset of the text lies in the saved bytes."""
        return len(_encoded(self.data[:position], self.encoding or UTF_8))

    def edited(self, edits: Sequence[TextEdit]) -> "TextFile":
        """Every byte outside the edits stays, even where two byte sequences mean one character."""
        data = apply(self.data, edits)
        encoding = self.encoding or (UTF_8 if data.isascii() else _codec(build_encoding(self.path) or UTF_8))
        recoded = (
            TextEdit(self.offset(start), self.offset(end), _encoded(new, encoding))
            for start, end, new in edits
        )
        return TextFile(self.path, data, apply(self.saved, recoded), encoding, self.is_encoding_assumed)

    def with_text(self, data: bytes) -> "TextFile":
        return self.edited([TextEdit(0, len(self.data), data)])


def decoded(path: Path, saved: bytes, setting: str = "") -> TextFile:
    """The build's encoding wins, then UTF-8 if the bytes fit it, then the `setting` or the editor's files."""
    if saved.isascii():
        return TextFile(path, saved, saved)
    by_build = "" if saved.startswith(codecs.BOM_UTF8) else build_encoding(path)
    for name in filter(None, (by_build, UTF_8, setting, editor_encoding(path))):
        with suppress(UnicodeDecodeError):
            return TextFile(path, saved.decode(codec := _codec(name)).encode(), saved, codec)
    codec = "latin-1" if _NOT_WINDOWS_1252.search(saved) else "cp1252"
    return TextFile(path, saved.decode(codec).encode(), saved, codec, is_encoding_assumed=True)
