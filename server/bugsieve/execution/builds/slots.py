"""Where the cache keeps a project's builds, and what each says of itself."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from bugsieve.execution.builds.model import Build
from bugsieve.workspace.folders import cache_folder, path_digest

_FILE = "build.json"


class Description(msgspec.Struct):
    scratch: Path
    """The folder in which it was built."""
    copy: Path
    digest: bytes
    build: Build


def project_cache(root: Path) -> Path:
    return cache_folder() / "builds-1" / path_digest(root)


def slots(root: Path) -> list[Path]:
    """Returns the stored builds, the newest first."""
    return sorted(project_cache(root).glob("build-*"), reverse=True)


def _as_path(kind: type, value: Any) -> Path:
    return Path(value)


def read_description(slot: Path, scratch: Path | None = None) -> Description:
    """With `scratch`, the build's paths are moved to that folder."""
    data = (slot / _FILE).read_bytes()
    if scratch is None:
        return msgspec.json.decode(data, type=Description, dec_hook=_as_path)
    built_in = msgspec.json.decode(data)["scratch"]
    old, new = (msgspec.json.encode(one)[1:-1] for one in (built_in, str(scratch)))
    moved = msgspec.json.decode(data.replace(old, new), type=Description, dec_hook=_as_path)
    return msgspec.structs.replace(moved, scratch=Path(built_in))


def write_description(slot: Path, description: Description) -> None:
    (slot / _FILE).write_bytes(msgspec.json.encode(description, enc_hook=str))


def cached_libraries(source: Path, root: Path) -> list[Path]:
    """Returns the libraries that the last build of the file compiled it with. Nothing runs."""
    for slot in slots(root) if source.is_relative_to(root) else ():
        with suppress(OSError, msgspec.DecodeError, TypeError):
            stored = read_description(slot)
            if compilation := stored.build.compilation_of(stored.copy / source.relative_to(root)):
                return [entry for entry in compilation.classpath if entry.is_file()]
    return []
