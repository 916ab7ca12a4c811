"""Which test classes can reach a class, judged from the compiled classes without running them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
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
            if name not in self.classes and (class_file := read_class(Path(path).read_bytes())):
                self.classes[name] = class_file
        self._uses: dict[str, set[str]] = {}
        self._users: dict[str, list[str]] = defaultdict(list)
        for name, class_file in self.classes.items():
            named_in_text = (text.partition("#")[0] for text in class_file.texts)
            self._uses[name] = self.classes.keys() & {*class_file.types, *named_in_text}
            for used in self._uses[name]:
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

    def lineage(self, name: str) -> dict[str, ClassFile]:
        """Returns the class and those of its superclasses that belong to the project."""
        found: dict[str, ClassFile] = {}
        while name in self.classes and name not in found:
            found[name] = self.classes[name]
            name = found[name].superclass
        return found

    def closure(self, name: str) -> set[str]:
        """Returns the class and all of the project's that it names, directly or not."""
        found, waiting = {name}, [name]
        while waiting:
            waiting += (new := self._uses.get(waiting.pop(), set()) - found)
            found |= new
        return found

    @cached_property
    def _tests(self) -> set[str]:
        holders = self._with_users(name for name, one in self.classes.items() if self._may_hold_tests(one))
        return set(filter(self._runs_by_itself, holders))

    def is_test(self, name: str) -> bool:
        return name in self._tests

    def tests_reaching(self, changed: Collection[str]) -> list[str]:
        """Returns the test classes that can reach these top-level classes, the nearest first."""
        listed = self.classes.items()
        dynamic = self._with_users(name for name, one in listed if self._may_load_anything(one))
        own = [name for name in self.classes if name.partition("$")[0] in changed]
        reaching = dict.fromkeys([*self._with_users(dict.fromkeys([*changed, *own])), *dynamic])
        return list(filter(self.is_test, reaching))
