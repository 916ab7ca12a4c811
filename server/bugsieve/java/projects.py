"""Where a Java project keeps its sources and its compiled classes, by convention alone."""

import os
from collections.abc import Sequence
from pathlib import Path

from bugsieve.java.parser import child, parts
from bugsieve.java.source import Source
from bugsieve.workspace.settings import project_root

BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_TYPE_DECLARATIONS = [f"{kind}_declaration" for kind in ("class", "interface", "enum", "record")]
_MODULE_DEPTHS = ("", "*/", "*/*/")
_OUTPUTS = {
    "src/main/java": ("target/classes", "build/classes/java/main"),
    "src/test/java": ("target/test-classes", "build/classes/java/test"),
}


def package_of(source: Source) -> str:
    declared = next((node for node in source.root.children if node.type == "package_declaration"), None)
    return "".join(source.words(parts(declared)[-1])) if declared and parts(declared) else ""


def class_name(path: Path, source: Source) -> str:
    return f"{package_of(source)}.{path.stem}".lstrip(".")


def top_level_classes(source: Source) -> list[str]:
    declared = (node for node in source.root.children if node.type in _TYPE_DECLARATIONS)
    return [f"{package_of(source)}.{source.text(child(node, 'name'))}".lstrip(".") for node in declared]


def source_root(path: Path, source: Source) -> Path | None:
    """Returns the folder that the file's package starts in, or None if it is not in its package's folder."""
    folders, package = path.parent.parts, tuple(filter(None, package_of(source).split(".")))
    if not path.is_absolute() or folders[len(folders) - len(package) :] != package:
        return None
    return Path(*folders[: len(folders) - len(package)])


def source_roots(path: Path, source: Source) -> list[Path]:
    """Returns the file's own root, and then those of the project's modules."""
    if (own := source_root(path, source)) is None:
        return []
    project = project_root(path.parent)
    near = [own.parents[1] / "main" / "java"] if own.match("src/*/java") else []
    modules = (found for depth in _MODULE_DEPTHS for found in sorted(project.glob(f"{depth}src/main/java")))
    return [root for root in dict.fromkeys([own, *near, *modules]) if root.is_dir()]


def is_module(folder: Path) -> bool:
    return any((folder / name).is_file() for name in BUILD_FILES)


def build_root(path: Path) -> Path:
    """Returns the folder that a build of the file needs: its repository, top module or working folder."""
    root, here = project_root(path.parent), Path.cwd().resolve()
    if root != path.parent or (root / ".git").exists():
        return root
    if modules := list(filter(is_module, path.parents)):
        return modules[-1]
    return here if path.is_relative_to(here) and here not in (Path.home(), here.parent) else path.parent


def read_classpath(text: str, folder: Path) -> list[Path]:
    """Expands a classpath as `java` would in that folder."""
    entries: list[Path] = []
    for entry in (folder / os.path.expanduser(one) for one in text.split(os.pathsep) if one):
        entries += sorted(entry.parent.glob("*.[jJ][aA][rR]")) if entry.name == "*" else [entry]
    return [Path(os.path.abspath(entry)) for entry in entries]


def class_folders(roots: Sequence[Path]) -> list[Path]:
    """Returns the folders that Maven or Gradle has compiled these source roots into."""
    built = (
        root.parents[2] / out
        for root in roots
        for kind, outs in _OUTPUTS.items()
        if root.match(kind)
        for out in outs
    )
    return [folder for folder in built if folder.is_dir()]
