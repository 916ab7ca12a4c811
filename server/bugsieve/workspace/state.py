"""The user's files and settings as one request sees them."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from bugsieve.errors import InputError
from bugsieve.workspace.settings import (
    Settings,
    UserSettings,
    project_root,
    read_settings,
    read_user_settings,
)
from bugsieve.workspace.text_files import TextFile, decoded

MAX_FILE_BYTES = 4 << 20


def read_limited(file: BinaryIO, name: object, limit: int) -> bytes:
    if len(data := file.read(limit + 1)) > limit:
        raise InputError(f"{name}: larger than {round(limit / 1e6)} MB")
    return data


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_limited(file, path, limit)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None


@dataclass(frozen=True)
class Workspace:
    """Each file is read once, so a long request works on one version of it."""

    overrides: Mapping[str, Any] = field(default_factory=dict)
    """The editor's settings, which win over the settings files."""
    buffers: Mapping[Path, bytes] = field(default_factory=dict)
    """The UTF-8 text of the files that are open in the editor, by their real paths."""
    is_trusted: bool = True
    """In an untrusted workspace no program runs: not git, the compiler or the tests."""
    build_encodings: dict[Path, str] = field(default_factory=dict, init=False)
    """For each source root, as its build has told. A POM may inherit one from outside the project."""
    _files: dict[Path, TextFile] = field(default_factory=dict, init=False)

    def settings(self, folder: Path | None) -> Settings:
        """Returns those of the project around the folder."""
        return read_settings(folder and project_root(folder), self.overrides)

    def user_settings(self) -> UserSettings:
        return read_user_settings({**self.overrides, **({} if self.is_trusted else {"compile": False})})

    def decoded(self, path: Path, saved: bytes) -> TextFile:
        """Returns some version of a file as text."""
        if saved.isascii():
            return decoded(path, saved)
        built = (encoding for root, encoding in self.build_encodings.items() if path.is_relative_to(root))
        return decoded(path, saved, self.settings(path.parent).encoding or next(built, ""))

    def saved(self, path: Path) -> TextFile:
        """Returns the file as it is on disk now."""
        saved, real = read_bytes(path, MAX_FILE_BYTES), path.resolve()
        try:
            return self.decoded(real, saved)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def read(self, path: Path) -> TextFile:
        """Returns the file with its unsaved changes."""
        key = path if path in self.buffers else path.resolve()
        if key not in self._files:
            self._files[key] = self._with_buffer(key) if key in self.buffers else self.saved(path)
        return self._files[key]

    def _with_buffer(self, path: Path) -> TextFile:
        buffer = self.buffers[path]
        file = self.saved(path) if path.is_absolute() and path.is_file() else TextFile(path, b"", b"")
        misread = file.saved.decode(errors="replace").encode()  # by an editor that took it for UTF-8
        is_unchanged = buffer in (file.data.removeprefix(codecs.BOM_UTF8), misread)
        return file if is_unchanged else file.with_text(buffer)

    def unsaved(self) -> dict[Path, bytes]:
        """Returns each open file as it would be saved."""
        return {
            path: self.read(path).saved
            for path, data in self.buffers.items()
            if path.is_absolute() and len(data) <= MAX_FILE_BYTES
        }
