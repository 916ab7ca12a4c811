"""Where Maven and Gradle keep their dependencies, and how a run shows that it lacks some."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_OPTION_VARIABLES = "MAVEN_OPTS", "MAVEN_ARGS", "GRADLE_OPTS", "JAVA_TOOL_OPTIONS"
_VALUE = r"""(?:"([^"]+)"|'([^']+)'|([^\s"']+))"""
_HOME = re.compile(rf"-Duser\.home={_VALUE}")
_CACHE = re.compile(
    rf"(?:maven\.repo\.local=|gradle\.user\.home=|--gradle-user-home[ =]|(?:GRADLE|MAVEN)_USER_HOME=){_VALUE}"
)
_LOCAL_REPOSITORY = re.compile(r"<!--.*?-->|<localRepository>\s*(.*?)\s*</localRepository>", re.DOTALL)
_MISSING_DEPENDENCY = re.compile(
    r"Could not transfer (?:artifact|metadata)|Could not resolve dependencies for project"
    r"|Plugin \S+ or one of its dependencies could not be resolved|No plugin found for prefix"
    r"|Could not resolve all [\w ]+ for configuration|Plugin \[id: .* was not found"
    r"|at org\.gradle\.wrapper\.|at org\.apache\.maven\.wrapper\.|Failed to fetch \S+maven"
)
"""Only the build tools' own words, since a match lets the original's tests use the network once."""


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace")
    return ""


def cache_folders(root: Path, command: str = "") -> list[str]:
    """Returns the real paths of the caches outside the project, whether or not they exist."""
    options = " ".join(
        [
            command,
            _read(root / ".mvn" / "maven.config"),
            *(os.environ.get(name, "") for name in _OPTION_VARIABLES),
        ]
    )
    homes = [os.path.expanduser("~"), *map("".join, _HOME.findall(options))]
    if os.name == "posix":
        import pwd

        with suppress(KeyError):  # the JVM takes its home from here, and not from $HOME
            homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    named = [os.environ.get("GRADLE_USER_HOME", ""), os.environ.get("MAVEN_USER_HOME", "")]
    named += map("".join, _CACHE.findall(options))
    for home in homes:
        named += (os.path.join(home, name) for name in (".m2", ".m2/repository", ".gradle"))
        settings = _read(Path(home, ".m2", "settings.xml"))
        named += (path.replace("${user.home}", home) for path in _LOCAL_REPOSITORY.findall(settings))
    expanded = (os.path.expanduser(os.path.expandvars(path)) for path in named)
    folders = {Path(os.path.realpath(path)) for path in expanded if os.path.isabs(path)}
    return sorted(
        str(folder)
        for folder in folders
        if not (folder.is_relative_to(root) or root.is_relative_to(folder) or folders & set(folder.parents))
    )


def absent_caches(caches: Sequence[str], denied: Sequence[str]) -> list[str]:
    """Returns the caches that a run tried to create."""
    return [
        cache
        for cache in caches
        if not os.path.exists(cache) and any(Path(cache).is_relative_to(path) for path in denied)
    ]


def lacks_dependencies(output: str) -> bool:
    return bool(_MISSING_DEPENDENCY.search(output))


def _mirror(source: Path, target: Path, depth: int) -> None:
    """Makes real folders down to that depth, in which Gradle can take locks, and links to all below."""
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir() if source.is_dir() else ():
        if entry.is_dir() and depth:
            _mirror(entry, target / entry.name, depth - 1)
        elif entry.suffix not in (".lck", ".lock"):
            (target / entry.name).symlink_to(entry)


def private_gradle_home(temporary: Path) -> dict[str, str]:
    """Returns the variables that give Gradle a writable home, from which it reads the user's own.

    Gradle cannot run without writing there, so this serves where no overlay can be mounted.
    """
    real = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle").absolute()
    if not os.path.lexists(home := temporary / "gradle-home"):
        _mirror(real / "wrapper" / "dists", home / "wrapper" / "dists", 2)
        _mirror(real / "jdks", home / "jdks", 0)
        for name in "gradle.properties", "init.gradle", "init.gradle.kts", "init.d":
            if (real / name).exists():
                (home / name).symlink_to(real / name)
    variables = {"GRADLE_USER_HOME": str(home)}
    if (real / "caches" / "modules-2").is_dir():
        variables["GRADLE_RO_DEP_CACHE"] = str(real / "caches")
    return variables
