"""The project's Java files, with what their paths tell: class names, packages and which are tests."""

from functools import lru_cache

import numpy as np

from bugsieve.arrays import Flags, Ints
from bugsieve.java.paths import is_test, subject_name
from bugsieve.localize.index.documents import supertype_term
from bugsieve.localize.index.postings import Postings
from bugsieve.localize.index.terms import name_term, packed_terms

PathFeatures = tuple[bool, bytes, bytes, int, int]
"""True for a test; the terms of the name and of the folder; the name as one term; as a supertype's term."""


@lru_cache(maxsize=131_072)
def path_features(path: str) -> PathFeatures:
    folder, _, name = path.removesuffix(".java").encode(errors="replace").rpartition(b"/")
    return is_test(path), packed_terms(name), packed_terms(folder), name_term(name), supertype_term(name)


class FileTable:
    """The Java files of a snapshot. A file's number is its index among the sorted paths."""

    def __init__(self, paths: list[str], features: list[PathFeatures]) -> None:
        self.paths = paths
        folders, _, names = zip(*(path.removesuffix(".java").rpartition("/") for path in paths), strict=True)
        tests, name_texts, folder_texts, own, inherited = zip(*features, strict=True)
        self.names: tuple[str, ...] = names
        self.is_test: Flags = np.array(tests)
        self.name_terms: Ints = np.array(own, np.uint32)
        self.supertype_terms: Ints = np.array(inherited, np.uint32)
        self.name_words = Postings.of_texts(name_texts)
        numbers: dict[str, int] = {}
        self.folders: Ints = np.array([numbers.setdefault(folder, len(numbers)) for folder in folders])
        self.folder_words = Postings.of_texts(list(dict(zip(folders, folder_texts, strict=True)).values()))
        self.by_class_name: dict[str, list[int]] = {}
        """The numbers of the files with each class name, in lower case."""
        for number, name in enumerate(names):
            self.by_class_name.setdefault(name.lower(), []).append(number)
        self.name_groups: Ints = np.unique(self.name_terms, return_inverse=True)[1]
        """A group number for each file, which files of the same name share."""
        self.unique_names = {
            f"{names[same[0]]}.java": same[0] for same in self.by_class_name.values() if len(same) == 1
        }

    def with_path_suffix(self, path: str) -> list[int]:
        """Returns the files whose paths share the longest suffix with `path`, given without `.java`."""
        parts = path.split("/")
        found = [
            file for file in self.by_class_name.get(parts[-1].lower(), ()) if self.names[file] == parts[-1]
        ]
        for length in range(2, len(parts) + 1):
            if len(found) < 2:
                break
            ending = "/" + "/".join(parts[-length:]) + ".java"
            if not (closer := [file for file in found if f"/{self.paths[file]}".endswith(ending)]):
                break
            found = closer
        return found

    def declaring(self, path: str) -> list[int]:
        """Returns the files that declare a qualified class: `java/util/List` is not the project's `List`."""
        return [
            file for file in self.with_path_suffix(path) if f"/{self.paths[file]}".endswith(f"/{path}.java")
        ]

    def classes_under_test(self, file: int) -> list[int]:
        """Returns the files of the class that a test is named after."""
        subject = subject_name(self.names[file]) if self.is_test[file] else ""
        return [other for other in self.by_class_name.get(subject.lower(), ()) if other != file]
