"""Finds compiled classes on a classpath."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from bugsieve.cancelling import check_cancelled


def class_bytes(classpath: Sequence[Path], name: str) -> bytes | None:
    member = f"{name.replace('.', '/')}.class"
    for entry in classpath:
        if (entry / member).is_file():
            return (entry / member).read_bytes()
        if entry.is_file() and is_zipfile(entry):
            with ZipFile(entry) as jar:
                if member in jar.NameToInfo:
                    return jar.read(member)
    return None


def _binary_name(member: str) -> str:
    return member.removesuffix(".class").replace("/", ".")


def classes_in(entry: Path) -> Iterator[tuple[str, Path]]:
    """Yields each class of a folder or a jar, with the file that holds it."""
    if entry.is_file() and is_zipfile(entry):
        with ZipFile(entry) as jar:
            yield from ((_binary_name(name), entry) for name in jar.namelist() if name.endswith(".class"))
    for folder, _, names in os.walk(entry):
        check_cancelled()
        for path in (Path(folder, name) for name in names if name.endswith(".class")):
            yield _binary_name(path.relative_to(entry).as_posix()), path
