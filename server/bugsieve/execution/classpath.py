"""Finds compiled classes on a classpath, and adds to them."""

import os
from collections.abc import Iterator, Mapping, Sequence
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


def classes_in(entry: Path) -> Iterator[tuple[str, str]]:
    """Yields each class of a folder or a jar, with the path of the file that holds it."""
    if entry.is_file() and is_zipfile(entry):
        with ZipFile(entry) as jar:
            yield from (
                (_binary_name(name), str(entry)) for name in jar.namelist() if name.endswith(".class")
            )
    for folder, _, names in os.walk(entry):
        check_cancelled()
        package = os.path.join(folder, "")[len(str(entry)) + 1 :].replace(os.sep, "/")
        for name in (one for one in names if one.endswith(".class")):
            yield _binary_name(package + name), os.path.join(folder, name)


def save_classes(classes: Mapping[str, bytes], folder: Path) -> None:
    for name, code in classes.items():
        (path := folder / f"{name.replace('.', '/')}.class").parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(code)
