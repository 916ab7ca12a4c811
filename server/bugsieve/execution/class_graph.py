"""Which test classes can reach a class, judged from the compiled classes without running them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from bugsieve.execution.classpath import classes_in
from bugsieve.java.class_files import ClassFile, read_class

_FRAMEWORK = re.compile(r"(?:org\.junit|junit\.framework|org\.testng|spock|net\.jqwik|io\.cucumber)\.")
_LOADS_NOTHING = re.compile(
    r"\[|[^.]*$|(?:org\.junit|junit|org\.hamcrest|org\.assertj|org\.opentest4j|org\.apiguardian)\."
    r"|java\.(?!util\.(?:ServiceLoader|ResourceBundle|logging)|io\.ObjectInput|lang\.Process)"
    r"(?:lang|util|io|nio|math|time|text)\."
)
"""The types that cannot lead to a class of the project unless they are handed it."""
_LOADS_BY_NAME = frozenset({"forName", "loadClass", "findClass"})
_SUITES = frozenset({"org.junit.runners.Suite", "org.junit.platform.suite.api.Suite"})


class ClassGraph:
    """It errs towards reaching: a class that uses reflection or a library is taken to reach everything."""

    def __init__(self, classpath: Sequence[Path]) -> None:
        folders = [entry for entry in classpath if entry.is_dir()]
        self._has_services = any((folder / "META-INF" / "services").is_dir() for folder in folders)
        self.classes: dict[str, ClassFile] = {}
        for name, path in (found for folder in folders for found in classes_in(folder)):
            if name not in self.classes and (class_file := read_class(path.read_bytes())):
                self.classes[name] = class_file
        self._users: dict[str, list[str]] = defaultdict(list)
        for name, class_file in self.classes.items():
            named_in_text = (text.partition("#")[0] for text in class_file.texts)
            for used in self.classes.keys() & {*class_file.types, *named_in_text}:
                self._users[used].append(name)

    def _with_users(self, names: Iterable[str]) -> list[str]:
        """Returns the classes and all that use them, the nearest first."""
        found = list(names)
        seen = set(found)
        for name in found:
            found += (new := sorted(set(self._users.get(name, ())) - seen))
            seen.update(new)
        return found

    def _is_foreign(self, name: str) -> bool:
        return name not in self.classes and not _LOADS_NOTHING.match(name)

    def _may_load_anything(self, class_file: ClassFile) -> bool:
        return (
            self._has_services
            or not _LOADS_BY_NAME.isdisjoint(class_file.texts)
            or any(map(self._is_foreign, class_file.types))
        )

    def _may_hold_tests(self, class_file: ClassFile) -> bool:
        """A superclass in a jar may bring tests with it."""
        return any(map(_FRAMEWORK.match, class_file.types)) or (
            self._is_foreign(class_file.superclass) and not class_file.superclass.startswith("java")
        )

    def _runs_by_itself(self, name: str) -> bool:
        """An inner class runs with its outer one, and a suite only repeats other classes."""
        class_file = self.classes[name]
        is_inner = "this$0" in class_file.texts or re.search(r"\$\d", name)
        return not (class_file.is_abstract or is_inner or _SUITES & class_file.types)

    def lineage(self, name: str) -> list[ClassFile]:
        """Returns the class and those of its superclasses that belong to the project."""
        found: list[ClassFile] = []
        while name in self.classes and len(found) <= len(self.classes):
            found.append(self.classes[name])
            name = found[-1].superclass
        return found

    def tests_reaching(self, changed: Collection[str]) -> list[str]:
        """Returns the test classes that can reach these top-level classes, the nearest first."""
        listed = self.classes.items()
        tests = set(self._with_users(name for name, one in listed if self._may_hold_tests(one)))
        dynamic = self._with_users(name for name, one in listed if self._may_load_anything(one))
        own = [name for name in self.classes if name.partition("$")[0] in changed]
        reaching = dict.fromkeys([*self._with_users(dict.fromkeys([*changed, *own])), *dynamic])
        return [name for name in reaching if name in tests and self._runs_by_itself(name)]
