"""Where a Java project keeps its sources and its compiled classes, by convention alone."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from bugsieve.java.parser import ancestors, child, parts
from bugsieve.java.source import Method, Source
from bugsieve.workspace.settings import project_root

BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_TEST_MARK = re.compile(rb"@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Theory)\b")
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


def test_name(path: Path, method: Method) -> str:
    """`package.Class#method` of a JUnit test, and nothing for any other method."""
    source = method.source
    head = source.data[method.start : method.name_node.start_byte]
    is_old = (
        method.name.startswith("test") and method.signature[1:] == ("(", ")") and b"TestCase" in source.data
    )
    if not (_TEST_MARK.search(head) or is_old):
        return ""
    classes = [
        source.text(child(node, "name"))
        for node in ancestors(method.node)
        if node.type == "class_declaration"
    ]
    return f"{package_of(source)}.{'$'.join(reversed(classes)) or path.stem}#{method.name}".lstrip(".")


def source_roots(path: Path, source: Source) -> list[Path]:
    """The file's own root, then those of the project's modules. None if it is not in its package's folder."""
    folders, package = path.parent.parts, tuple(filter(None, package_of(source).split(".")))
    if not path.is_absolute() or folders[len(folders) - len(package) :] != package:
        return []
    own, project = Path(*folders[: len(folders) - len(package)]), project_root(path.parent)
    near = [own.parents[1] / "main" / "java"] if own.match("src/*/java") else []
    modules = (found for depth in _MODULE_DEPTHS for found in sorted(project.glob(f"{depth}src/main/java")))
    return [root for root in dict.fromkeys([own, *near, *modules]) if root.is_dir()]


def is_module(folder: Path) -> bool:
    return any((folder / name).is_file() for name in BUILD_FILES)


def build_root(path: Path) -> Path:
    """What a build or a test of the file may need: its repository, its outermost module, or where we are."""
    root, here = project_root(path.parent), Path.cwd().resolve()
    if root != path.parent or (root / ".git").exists():
        return root
    if modules := list(filter(is_module, path.parents)):
        return modules[-1]
    return here if path.is_relative_to(here) and here not in (Path.home(), here.parent) else path.parent


def read_classpath(text: str, folder: Path) -> list[Path]:
    """As `java` would in that folder."""
    entries: list[Path] = []
    for entry in (folder / os.path.expanduser(one) for one in text.split(os.pathsep) if one):
        entries += sorted(entry.parent.glob("*.[jJ][aA][rR]")) if entry.name == "*" else [entry]
    return [Path(os.path.abspath(entry)) for entry in entries]


def class_folders(roots: Sequence[Path]) -> list[Path]:
    """What Maven or Gradle has built from them."""
    built = (
        root.parents[2] / out
        for root in roots
        for kind, outs in _OUTPUTS.items()
        if root.match(kind)
        for out in outs
    )
    return [folder for folder in built if folder.is_dir()]
