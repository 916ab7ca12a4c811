"""Reads and parses a Java file of the workspace, or says why it cannot be read."""

from pathlib import Path
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.java.parser import leaves
from bugsieve.java.source import Source
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.text_files import DECLARE_ENCODING, TextFile


class JavaFile(NamedTuple):
    text: TextFile
    source: Source

    @property
    def path(self) -> Path:
        return self.text.path

    @property
    def may_be_misread(self) -> bool:
        """Returns True if its encoding is only assumed, and matters outside comments."""
        if not self.text.is_encoding_assumed:
            return False
        data = self.source.data
        return not all(data[leaf.start_byte : leaf.end_byte].isascii() for leaf in leaves(self.source.root))


def load_java(path: Path, workspace: Workspace) -> JavaFile:
    """Each error starts with the path."""
    text = workspace.read(path)
    try:
        file = JavaFile(text, Source(text.data, path=text.path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if file.source.root.has_error and file.may_be_misread:
        raise InputError(f"{path}: cannot be parsed; {DECLARE_ENCODING}")
    return file
