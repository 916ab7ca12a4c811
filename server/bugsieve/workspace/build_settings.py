"""What a project's build and editor files declare about its sources. They are read, never run."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

_LARGEST_FILE = 1 << 20
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*(?://|#).*?$", re.DOTALL | re.MULTILINE)
_PROPERTY = re.compile(r"\$\{([\w.-]+)}")
_PROPERTY_DEPTH = 4
_IN_COMPILER_PLUGIN = r"(?s)maven-compiler-plugin(?:(?!</plugin>).){0,5000}?"
_IN_JAVAC_TASK = r"<javac\b[^>]{0,2000}?"
_GRADLE_FILES = ("build.gradle", "build.gradle.kts")

_BUILD_ENCODING = {
    "pom.xml": (rf"{_IN_COMPILER_PLUGIN}<encoding>([^<]+)<", r"<project\.build\.sourceEncoding>([^<]+)<"),
    **dict.fromkeys(_GRADLE_FILES, (r"""\bencoding(?:\s*=\s*|\s+|['"]\s*,\s*)['"]([\w-]+)""",)),
    "gradle.properties": (r"file\.encoding=([\w-]+)",),
    "build.xml": (rf"""{_IN_JAVAC_TASK}\bencoding=['"]([^'"]+)""",),
}
_EDITOR_ENCODING = {
    ".vscode/settings.json": (r'"files\.encoding"\s*:\s*"([\w-]+)"',),
    ".settings/org.eclipse.core.resources.prefs": (r"encoding/<project>=([\w-]+)",),
    ".idea/encodings.xml": (r'url="(?:PROJECT|[^"]*/java)" charset="([\w-]+)"',),
    ".editorconfig": (r"charset\s*=\s*(latin1)",),
}
_JAVA_LEVEL = {
    "pom.xml": (
        rf"{_IN_COMPILER_PLUGIN}<(?:release|source)>([^<]+)<",
        r"<maven\.compiler\.release>([^<]+)<",
        r"<maven\.compiler\.source>([^<]+)<",
        r"<java\.version>([^<]+)<",
    ),
    **dict.fromkeys(
        _GRADLE_FILES,
        (
            r"\brelease(?:\s*=\s*|\.set\()(\d+)\b(?!\.)",
            r"""sourceCompatibility\s*=?\s*(?:[\w.]+\s*=\s*)?(?:['"]|JavaVersion\.VERSION_)?(\d[\d._]*)""",
            r"JavaLanguageVersion\.of\((\d+)",
        ),
    ),
    "build.xml": (rf"""{_IN_JAVAC_TASK}\b(?:release|source)=['"]([^'"]+)""",),
}


@lru_cache(256)
def _without_comments(path: Path, stamp: int) -> str:
    with path.open("rb") as file:
        return _COMMENT.sub("", file.read(_LARGEST_FILE).decode("latin-1"))


def _files_around(source: Path, names: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Yields the name and text of each, nearest first, up to the repository's root."""
    for folder in source.parents if source.is_absolute() else ():
        for name in names:
            try:
                if (path := folder / name).is_file():
                    yield name, _without_comments(path, path.stat().st_mtime_ns)
            except OSError:
                continue
        if (folder / ".git").exists():
            return


def _declared(source: Path, patterns: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    """Yields each value, nearest first, with Maven's and Ant's properties filled in."""
    files = list(_files_around(source, patterns))

    def value_of(reference: re.Match[str]) -> str:
        name = re.escape(reference[1])
        definition = rf"""<{name}>([^<]+)<|name=['"]{name}['"]\s+value=['"]([^'"]+)"""
        found = next(filter(None, (re.search(definition, text) for _, text in files)), None)
        return found[found.lastindex or 0] if found else ""

    for name, text in files:
        for match in filter(None, (re.search(pattern, text) for pattern in patterns[name])):
            value = match[1]
            for _ in range(_PROPERTY_DEPTH):
                value = _PROPERTY.sub(value_of, value)
            if value := value.strip():
                yield value


def build_encoding(source: Path) -> str:
    """Returns the encoding that Maven, Gradle or Ant compiles the file with, or an empty string."""
    return next(_declared(source, _BUILD_ENCODING), "")


def editor_encoding(source: Path) -> str:
    """Returns the encoding in the project's VS Code, Eclipse, IntelliJ or EditorConfig settings."""
    return next(_declared(source, _EDITOR_ENCODING), "")


def declared_java_level(source: Path) -> int | None:
    """Returns the Java version that the build compiles the file for: 8 for `1.8`."""
    versions = (re.fullmatch(r"(?:1[._])?(\d{1,2})", value) for value in _declared(source, _JAVA_LEVEL))
    return next((int(version[1]) for version in versions if version), None)
