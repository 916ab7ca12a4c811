"""Which files of a project a build's result depends on."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha1
from pathlib import Path
from typing import NamedTuple

from bugsieve.execution.builds.layout import MAVEN
from bugsieve.execution.builds.model import Build
from bugsieve.execution.scratch import Scratch
from bugsieve.java.jvm.process import jdk
from bugsieve.java.projects import BUILD_FILES

_DOCUMENT_SUFFIXES = frozenset(".md .adoc .rst .txt .png .jpg .gif .svg .diff .patch .log .orig .rej".split())
_VARIABLES = "MAVEN_OPTS", "MAVEN_ARGS", "GRADLE_OPTS", "GRADLE_USER_HOME", "JAVA_TOOL_OPTIONS"
_USER_FILES = ".m2/settings.xml", ".m2/toolchains.xml", ".gradle/gradle.properties"


class Inputs(NamedTuple):
    sources: dict[str, bytes]
    """The Java files that javac compiles, by their paths in the project."""
    digest: bytes
    """Of all the rest: build files, resources, libraries and the user's set-up."""


def is_document(name: str) -> bool:
    """Returns True for a path in the project that no build or test is likely to read."""
    *folders, last = parts = name.split("/")
    if {"src", "resources", "test", "tests"}.intersection(folders):
        return False
    is_hidden = parts[0].startswith(".") and parts[0] != ".mvn"
    return is_hidden or os.path.splitext(last)[1].lower() in _DOCUMENT_SUFFIXES


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None


def read_inputs(build: Build, scratch: Scratch, names: Iterable[str]) -> Inputs:
    """`names` are the project's files, without those that git ignores."""
    roots = tuple(f"{root}{os.sep}" for one in build.compilations for root in one.sources)

    @cache
    def is_in_other_module(folder: str) -> bool:
        if build.tool != MAVEN or len(folder) <= len(str(scratch.copy)):
            return False
        if not os.path.isfile(os.path.join(folder, "pom.xml")):
            return is_in_other_module(os.path.dirname(folder))
        has_java = any(os.path.isdir(os.path.join(folder, "src", kind, "java")) for kind in ("main", "test"))
        return has_java and not any(root.startswith(folder + os.sep) for root in roots)

    outside = (entry for entry in build.libraries() if not entry.is_relative_to(scratch.folder))
    stamps = [_stamp(path) for path in (*outside, *(Path.home() / name for name in _USER_FILES))]
    digest = sha1(repr([jdk(), *map(os.environ.get, _VARIABLES), stamps]).encode())
    sources = {}
    for name in sorted(names):
        path = os.path.normpath(os.path.join(scratch.copy, name))
        is_source = name.endswith(".java") and path.startswith(roots)
        is_input = not (is_document(name) or is_in_other_module(os.path.dirname(path)))
        if is_source or is_input or name.endswith(BUILD_FILES):
            with suppress(OSError), open(path, "rb") as file:
                if is_source:
                    sources[name] = file.read()
                else:
                    digest.update(os.fsencode(name) + sha1(file.read()).digest())
    return Inputs(sources, digest.digest())
