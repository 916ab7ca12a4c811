"""Finds a project's modules and their build from the files alone, before any tool runs."""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from bugsieve.errors import InputError
from bugsieve.java.projects import is_module

MAVEN, GRADLE = "Maven", "Gradle"
_POM, _GRADLE_SETTINGS = "pom.xml", ("settings.gradle", "settings.gradle.kts")


class Scope(NamedTuple):
    """The modules of one build that a request needs."""

    tool: str
    top: Path
    modules: list[Path]


def _upwards(folder: Path, root: Path) -> list[Path]:
    return [one for one in (folder, *folder.parents) if one.is_relative_to(root)]


def _has_gradle_settings(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _GRADLE_SETTINGS)


def module_of(path: Path, root: Path) -> Path | None:
    """A subproject of Gradle needs no build file, so there the folder around `src` counts too."""
    folders = _upwards(path, root)
    nearest = next(filter(is_module, folders), None)
    if nearest is None or (nearest / _POM).is_file():
        return nearest
    inner = (one for one in reversed(folders) if one.is_relative_to(nearest) and one / "src" in folders)
    return next(inner, nearest)


def _texts(folder: Path, query: str) -> list[str]:
    with suppress(OSError, ElementTree.ParseError):
        found = ElementTree.parse(folder / _POM).iterfind(re.sub(r"\b(?=\w)", "{*}", query))
        return [(element.text or "").strip() for element in found]
    return []


def reactor(top: Path, with_profiles: bool = True) -> list[Path]:
    """Returns a Maven project and all the modules that it lists, directly or not."""
    found = [top]
    for folder in found:
        for name in _texts(folder, ".//modules/module" if with_profiles else "modules/module"):
            listed = Path(os.path.normpath(folder / name.removesuffix(_POM)))
            if listed not in found:
                found.append(listed)
    return found


def _top(module: Path, root: Path) -> tuple[str, Path]:
    folders = _upwards(module, root)
    if (module / _POM).is_file():
        return MAVEN, next(one for one in reversed(folders) if module in reactor(one))
    return GRADLE, next(filter(_has_gradle_settings, folders), None) or next(filter(is_module, folders))


def scope_of(paths: Iterable[Path], root: Path) -> Scope | None:
    """Returns the modules around these paths that belong to the same build as the first."""
    modules = list(dict.fromkeys(filter(None, (module_of(path, root) for path in paths))))
    if not modules:
        return None
    tool, top = _top(modules[0], root)
    if tool == MAVEN:
        listed = reactor(top)
        return Scope(tool, top, [module for module in modules if module in listed])
    return Scope(tool, top, [module for module in modules if _top(module, root) == (tool, top)])


def _all_modules(scope: Scope, java_files: Collection[Path], root: Path) -> list[Path]:
    if scope.tool == MAVEN:
        return reactor(scope.top, with_profiles=False)
    folders = sorted({path.parent for path in java_files if path.is_relative_to(scope.top)})
    return (scope_of([scope.top, *folders], root) or scope).modules


def with_submodules(scope: Scope, java_files: Collection[Path], root: Path) -> Scope:
    below = (
        one for one in _all_modules(scope, java_files, root) if any(map(one.is_relative_to, scope.modules))
    )
    return scope._replace(modules=list(dict.fromkeys([*scope.modules, *below])))


def with_dependents(scope: Scope, java_files: Collection[Path], root: Path) -> Scope:
    """Adds the modules that may depend on these. Only Gradle itself can tell that of its own."""
    others = _all_modules(scope, java_files, root)
    if scope.tool == GRADLE:
        return scope._replace(modules=list(dict.fromkeys([*scope.modules, *others])))
    declared = {one: _texts(one, ".//dependencies/dependency/artifactId") for one in others}
    for one, names in declared.items():
        for managed in _texts(one, ".//dependencyManagement/dependencies/dependency/artifactId"):
            names.remove(managed)
        names += _texts(one, "parent/artifactId")
    found = list(scope.modules)
    for module in found:
        own = set(_texts(module, "artifactId"))
        found += [one for one in others if one not in found and own.intersection(declared[one])]
    return scope._replace(modules=found)


def programs(scope: Scope, root: Path) -> list[str]:
    """Returns the project's wrapper script for its build tool, and then the tool on PATH."""
    name = "mvn" if scope.tool == MAVEN else "gradle"
    wrapper = shutil.which(f"{name}w", path=os.pathsep.join(map(str, _upwards(scope.top, root))))
    if not (found := list(filter(None, [wrapper, shutil.which(name)]))):
        raise InputError(f"{name} is not on PATH; install it, or give the classpath")
    return found
