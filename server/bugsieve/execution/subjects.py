"""Finds the production code that a test exercises, and the tests of a file."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.execution.suite import Target, whole_file
from bugsieve.java.loading import JavaFile, load_java
from bugsieve.java.paths import is_generated, subject_name
from bugsieve.java.projects import class_name
from bugsieve.java.test_code import has_tests, is_test_code
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.text_files import DECLARE_ENCODING
from bugsieve.workspace.trees import working_files

_MOST_NAMED, _MOST_USED = 8, 80
_NAMESAKE, _NAMED, _USED = 1.0, 0.3, 0.1
"""How suspicious a file is if the test is named after it, if it names it, and if it only reaches it."""


def tests_of(path: Path, root: Path, workspace: Workspace) -> list[str]:
    """Returns the test classes named after a file, then those that mention it. A test gives itself."""
    if has_tests((own := load_java(path, workspace)).source):
        return [class_name(path, own.source)]
    mention, found = re.compile(rb"\b%b\b" % re.escape(os.fsencode(path.stem))), []
    for test in (root / name for name in working_files(root, use_git=True) if name.endswith(".java")):
        check_cancelled()
        with suppress(OSError, InputError):
            data, is_namesake = test.read_bytes(), subject_name(test.stem) == path.stem
            mentions = len(mention.findall(data))
            if (
                (mentions or is_namesake)
                and b"Test" in data
                and has_tests(source := load_java(test, workspace).source)
            ):
                found.append((not is_namesake, -mentions, class_name(test, source)))
    return [name for *_, name in sorted(found)]


def require_readable_literals(file: JavaFile) -> None:
    if file.may_be_misread:
        raise InputError(f"{file.path}: its literals cannot be read; {DECLARE_ENCODING}")


class Subjects:
    """It gives each file as a target once, and never test code or generated code."""

    def __init__(self, root: Path, java_files: Iterable[Path], workspace: Workspace, here: Path) -> None:
        """Of several classes with one name, one below the folder `here` is meant."""
        self._root, self._workspace = root, workspace
        self._by_name: dict[str, list[Path]] = {}
        for path in sorted(java_files, key=lambda path: (not path.is_relative_to(here), len(path.parts))):
            self._by_name.setdefault(path.stem, []).append(path)
        self._taken: set[Path] = set()
        self.skipped: list[str] = []
        """Each file that could not be read, with the cause."""

    def source_of(self, name: str) -> Path | None:
        """Returns the file of a class, by its binary or its simple name."""
        *package, simple = name.partition("$")[0].split(".")
        listed = self._by_name.get(simple, ())
        return next((path for path in listed if not package or path.parent.match("/".join(package))), None)

    def resolve(self, name: str) -> tuple[str, JavaFile | None]:
        """Returns a test's full name and its source. A simple name will do for a class of the project."""
        simple, mark, method = name.partition("#")
        if not (path := self.source_of(simple)):
            return name, None
        file = load_java(path, self._workspace)
        if "." not in simple:
            outer, dollar, inner = simple.partition("$")
            simple = class_name(path.with_stem(outer), file.source) + dollar + inner
        return simple + mark + method, file

    def is_test_code(self, file: JavaFile) -> bool:
        return is_test_code(file.path, file.source, self._root)

    def _targets(self, weights: Mapping[Path, float], most: int) -> list[Target]:
        found: list[Target] = []
        for path in sorted(weights.keys() - self._taken, key=lambda path: (-weights[path], path)):
            if len(found) == most:
                break
            self._taken.add(path)
            try:
                file = load_java(path, self._workspace)
                if not (is_generated(file.source.data) or self.is_test_code(file)):
                    require_readable_literals(file)
                    found.append(whole_file(file, weights[path]))
            except InputError as error:
                self.skipped.append(str(error))
        return found

    def take(self, targets: Iterable[Target]) -> None:
        self._taken.update(target.path for target in targets)

    def named_by(self, test: JavaFile) -> list[Target]:
        """Returns the classes that the test names, as far as its imports and its package can mean them."""
        text, stem, weights = test.source.data.decode(errors="replace"), test.path.stem, {}
        for word in dict.fromkeys([subject_name(stem), *re.findall(r"\b[A-Z]\w*", text)]):
            for path in self._by_name.get(word, ()):
                imported = rf"\b{re.escape(path.parent.name)}\.(?:{word}\b|\*)"
                if path.parent.name == test.path.parent.name or re.search(imported, text):
                    weights[path] = _NAMESAKE if word in stem else _NAMED
        return self._targets(weights, _MOST_NAMED)

    def used_by(
        self, scores: Mapping[str, float], classes: Sequence[str], traced: Sequence[str]
    ) -> list[Target]:
        """Returns the classes that the failing tests loaded, by stack traces and any known `scores`."""
        best, weights = max(scores.values(), default=1.0), {}
        for name in {name.partition("$")[0] for name in classes}:
            if path := self.source_of(name):
                share = (scores.get(name, best) / best) ** 2
                weights[path] = (_NAMED if path.name in traced else _USED) * share
        return self._targets(weights, _MOST_USED)

    def in_traces(self, classes: Sequence[str], traced: Sequence[str]) -> list[Target]:
        """Returns the files in a command's stack traces, and the classes that the tests among them name."""
        paths = [path for name in dict.fromkeys(traced) for path in self._by_name.get(Path(name).stem, ())]
        found = self._targets(dict.fromkeys(paths, _NAMESAKE), _MOST_NAMED)
        for path in paths[:_MOST_NAMED]:
            with suppress(InputError):
                if has_tests((file := load_java(path, self._workspace)).source):
                    found += self.named_by(file)
        return found
