"""Compiles again the classes on a given classpath that are older than their sources."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.execution.classpath import classes_in, save_classes
from bugsieve.execution.compiler import Compiler
from bugsieve.execution.recompiling import text_in_copy
from bugsieve.execution.scratch import Scratch
from bugsieve.java.diff import shared_start
from bugsieve.workspace.state import Workspace

_PACKAGE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*package\s+([\w.]+)\s*;", re.MULTILINE)
_CONSTANT = re.compile(rb"\b(?:final|interface)\b")


class _SourceFile(NamedTuple):
    path: Path
    class_name: str
    saved: bytes

    @property
    def root(self) -> Path:
        return self.path.parents[min(self.class_name.count("."), len(self.path.parents) - 1)]


def _read_sources(scratch: Scratch) -> list[_SourceFile]:
    found = []
    for path in (one for one in scratch.java_files if "-" not in one.stem):
        check_cancelled()
        package = _PACKAGE.search(saved := scratch.inside(path).read_bytes())
        found.append(_SourceFile(path, f"{package[1].decode()}.{path.stem}" if package else path.stem, saved))
    return found


def _with_classes(sources: Sequence[_SourceFile], compiled: Mapping[str, Path]) -> list[_SourceFile]:
    """Returns the source of each compiled class. Of several with one name, the one nearest to it is taken."""

    def nearness(source: _SourceFile) -> tuple[int, int]:
        return shared_start(source.path.parts, compiled[source.class_name].parts), -len(source.path.parts)

    known = sorted((source for source in sources if source.class_name in compiled), key=nearness)
    return list({source.class_name: source for source in known}.values())


def _with_users(changed: set[Path], sources: Sequence[_SourceFile]) -> set[Path]:
    """Adds the files that name these, since javac copies constants, also from constant to constant."""
    found, fresh = set(changed), changed
    while fresh:
        names = re.compile(rb"\b(?:%b)\b" % b"|".join(re.escape(os.fsencode(path.stem)) for path in fresh))
        users = [one for one in sources if one.path not in found and names.search(one.saved)]
        found.update(one.path for one in users)
        fresh = {
            one.path
            for one in users
            if any(_CONSTANT.search(part) and names.search(part) for part in one.saved.split(b";"))
        }
    return found


def _compile(texts: dict[Path, bytes], required: Collection[Path], compiler: Compiler, output: Path) -> None:
    """A file that is not `required` and does not compile keeps the class that it has, if any."""
    while texts:
        errors, classes = compiler.compile(texts)
        if not errors:
            save_classes(classes, output)
            return
        paths = list(texts)
        for error in errors:
            if (path := paths[error.source]) in required:
                raise InputError(
                    f"{path.name} is newer than its class, and does not compile on this classpath: "
                    f"line {error.line}: {error.message[:200]}"
                )
            texts.pop(path, None)


def recompile_stale(
    classpath: Sequence[Path],
    named: Collection[Path],
    compiler: Compiler,
    output: Path,
    scratch: Scratch,
    workspace: Workspace,
) -> None:
    """Writes to `output` the classes that are stale or missing.

    `classpath` is the user's own. A class counts as missing in a source root that has compiled classes, or
    that holds one of the `named` files.
    """
    own = [entry for entry in classpath if entry.is_dir() or scratch.inside(entry) != entry]
    compiled = {name: Path(path) for entry in reversed(own) for name, path in classes_in(entry)}
    sources = _read_sources(scratch)
    known = _with_classes(sources, compiled)
    built = {source.path: compiled[source.class_name].stat() for source in known}
    last_build = max((status.st_ctime_ns for status in built.values()), default=0)
    edited = {
        source.path
        for source in known
        if source.path in scratch.replaced or source.path.stat().st_mtime_ns > built[source.path].st_mtime_ns
    }
    # A file that was moved into place keeps its old modification time.
    replaced = {
        source.path
        for source in known
        if source.path in edited or source.path.stat().st_ctime_ns > last_build
    }
    roots = {source.root for source in sources if source.path in built or (built and source.path in named)}
    missing = {one.path for one in sources if one.class_name not in compiled and one.root in roots}
    stale = _with_users(replaced, known) | missing
    texts = {path: text_in_copy(path, scratch, workspace) for path in sorted(stale)}
    _compile(texts, edited, compiler, output)
