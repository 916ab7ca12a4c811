"""Finds the project's files that a test exercises, and the tests of a file."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.execution.runner import Test
from bugsieve.execution.scratch import Scratch
from bugsieve.execution.suite import Target, whole_file
from bugsieve.java.paths import is_generated, is_test, subject_name
from bugsieve.java.projects import class_name, test_name
from bugsieve.java.source import Source
from bugsieve.workspace.trees import working_files

_MOST_NAMED, _MOST_USED = 8, 40
_NAMESAKE, _NAMED, _USED = 1.0, 0.3, 0.1
"""How suspicious a file is if the test is named after it, if it names it, and if it only reaches it."""


def tests_of(path: Path, root: Path) -> list[str]:
    """The test classes that are named after a file, and then those that mention it most."""
    mention, found = re.compile(rb"\b%b\b" % re.escape(os.fsencode(path.stem))), []
    for test in (
        root / name for name in working_files(root, use_git=True) if name.endswith(".java") and is_test(name)
    ):
        check_cancelled()
        with suppress(OSError, InputError):
            data = test.read_bytes()
            count = len(mention.findall(data)) + 1000 * (subject_name(test.stem) == path.stem)
            source = Source(data) if count else None
            if source and any(test_name(test, method) for method in source.methods):
                found.append((-count, class_name(test, source)))
    return [name for _, name in sorted(found)]


class Subjects:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._by_name: dict[str, list[Path]] = {}
        for path in sorted(scratch.java_files, key=lambda path: len(path.parts)):
            self._by_name.setdefault(path.stem, []).append(path)
        self._taken: set[Path] = set()

    def source_of(self, name: str) -> Path | None:
        """Of a class's binary name."""
        *package, simple = name.partition("$")[0].split(".")
        found = (
            p
            for p in self._by_name.get(simple, ())
            if p.parent.parts[len(p.parent.parts) - len(package) :] == tuple(package)
        )
        return next(found, None)

    def read(self, path: Path) -> Source:
        return Source(self._scratch.inside(path).read_bytes())

    def _targets(self, weights: Mapping[Path, float], most: int) -> list[Target]:
        found: list[Target] = []
        for path in sorted(weights, key=lambda path: -weights[path]):
            if (
                len(found) < most
                and path not in self._taken
                and not is_test(path.relative_to(self._scratch.root).as_posix())
            ):
                self._taken.add(path)
                try:
                    source = self.read(path)
                except InputError:
                    continue
                found += [] if is_generated(source.data) else [whole_file(path, source, weights[path])]
        return found

    def take(self, targets: Iterable[Target]) -> None:
        self._taken.update(target.path for target in targets)

    def named_by(self, test: Path) -> list[Target]:
        """Those that its imports and its package can mean."""
        text = self.read(test).data.decode(errors="replace")
        weights = {}
        for word in dict.fromkeys([subject_name(test.stem), *re.findall(r"\b[A-Z]\w*", text)]):
            for path in self._by_name.get(word, ()):
                if path.parent.name == test.parent.name or re.search(
                    rf"\b{re.escape(path.parent.name)}\.(?:{word}\b|\*)", text
                ):
                    weights[path] = _NAMESAKE if word in test.stem else _NAMED
        return self._targets(weights, _MOST_NAMED)

    def used_by(self, classes: Sequence[str], failing: Sequence[Test]) -> list[Target]:
        traced = {file for test in failing for file, _ in test.frames}
        paths = filter(None, map(self.source_of, classes))
        return self._targets({path: _NAMED if path.name in traced else _USED for path in paths}, _MOST_USED)
