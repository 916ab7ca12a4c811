"""Matches test classes against the include and exclude patterns of Maven and Gradle."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

_ANT = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _regex(pattern: str) -> str:
    """Returns an expression for the paths of class files."""
    if written := re.fullmatch(r"%regex\[(.*)]", pattern):
        return written[1]
    path = re.sub(r"\.(?:java|class|\*)$", "", pattern.partition("#")[0]).replace(".", "/")
    parts = re.findall(r"\*\*/?|.", f"{path}**" if path.endswith("/") else path)
    return "(?:.*/)?" + "".join(_ANT.get(part) or re.escape(part) for part in parts) + r"\.class"


def _compiled(patterns: Sequence[str]) -> Iterator[re.Pattern[str]]:
    for pattern in patterns:
        with suppress(re.error):  # Java's syntax has a few things that Python's lacks
            yield re.compile(_regex(pattern))


def class_filter(includes: Sequence[str], excludes: Sequence[str]) -> Callable[[str], bool]:
    """The filter takes a binary name. A pattern that excludes only a method leaves its class in."""
    listed = [one.strip() for line in includes for one in ([line] if "%regex" in line else line.split(","))]
    wanted = list(_compiled([one for one in listed if not one.startswith("!")]))
    negated = [*excludes, *(one[1:] for one in listed if one.startswith("!"))]
    unwanted = list(_compiled([one for one in negated if "#" not in one]))

    def accepts(name: str) -> bool:
        path = f"{name.replace('.', '/')}.class"
        is_included = not wanted or any(one.fullmatch(path) for one in wanted)
        return is_included and not any(one.fullmatch(path) for one in unwanted)

    return accepts
