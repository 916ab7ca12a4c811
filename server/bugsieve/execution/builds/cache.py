"""Keeps what a build made and said, so that the next search in the project needs no build."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from bugsieve.execution.builds.inputs import Inputs
from bugsieve.execution.builds.model import Build
from bugsieve.execution.builds.slots import (
    Description,
    project_cache,
    read_description,
    slots,
    write_description,
)
from bugsieve.execution.scratch import Scratch
from bugsieve.workspace.folders import cache_folder

_FILES = "files.msgpack"
_KEPT_BUILDS, _KEPT_SECONDS, _FAILURE_KEPT_SECONDS = 3, 30 * 86_400, 600
_MOST_BYTES = 512 << 20


class _Files(msgspec.Struct):
    sources: dict[str, bytes]
    outputs: dict[str, tuple[int, bytes]]
    """With their modes."""


class Restored(NamedTuple):
    build: Build
    inputs: Inputs
    """As they are now."""
    built_sources: dict[str, bytes]


def _outputs(scratch: Scratch, since_ns: int) -> Iterator[tuple[str, tuple[int, bytes]]]:
    for parent, folders, names in os.walk(scratch.copy):
        folders[:] = [name for name in folders if name not in (".git", ".gradle", "node_modules")]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not path.is_symlink() and (status := path.stat()).st_ctime_ns > since_ns:
                yield path.relative_to(scratch.copy).as_posix(), (status.st_mode, path.read_bytes())


def _evict(root: Path) -> None:
    homes = project_cache(root).parent.iterdir()
    unused = [home for home in homes if home.stat().st_mtime < time.time() - _KEPT_SECONDS]
    for folder in (*slots(root)[_KEPT_BUILDS:], *unused):
        shutil.rmtree(folder, ignore_errors=True)


def store(build: Build, inputs: Inputs, scratch: Scratch, since_ns: int) -> None:
    """The outputs are the files of the copy that changed after `since_ns`."""
    with suppress(OSError, UnicodeError):
        outputs = {name: file for name, file in _outputs(scratch, since_ns) if name not in inputs.sources}
        if sum(len(data) for _, data in outputs.values()) > _MOST_BYTES:
            return
        cache_folder().mkdir(0o700, parents=True, exist_ok=True)
        (home := project_cache(scratch.root)).mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as unfinished:
            (new := Path(unfinished, "new")).mkdir()
            write_description(new, Description(scratch.folder, scratch.copy, inputs.digest, build))
            (new / _FILES).write_bytes(msgspec.msgpack.encode(_Files(inputs.sources, outputs)))
            new.rename(home / f"build-{time.time_ns()}")
        _evict(scratch.root)


def _write_outputs(files: _Files, old_scratch: Path, scratch: Scratch) -> None:
    old, new = os.fsencode(old_scratch), os.fsencode(scratch.folder)
    for folder in {os.path.dirname(name) for name in files.outputs}:
        os.makedirs(os.path.join(scratch.copy, folder), exist_ok=True)
    for name, (mode, data) in files.outputs.items():
        with suppress(FileExistsError):  # the user's own file wins over a plug-in's rewriting of it
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            with open(os.open(os.path.join(scratch.copy, name), flags, mode & 0o777), "wb", 0) as file:
                file.write(data.replace(old, new) if len(old) == len(new) or b"\0" not in data else data)


def restore(scratch: Scratch, modules: list[Path], read_inputs: Callable[[Build], Inputs]) -> Restored | None:
    """Puts into the copy the outputs of a build of these modules that differs at most in its Java sources."""
    for slot in slots(scratch.root):
        with suppress(OSError, msgspec.DecodeError, LookupError, TypeError):
            stored = read_description(slot, scratch.folder)
            build, age = stored.build, time.time() - slot.stat().st_mtime
            if not set(modules) <= set(build.modules) or (build.error and age > _FAILURE_KEPT_SECONDS):
                continue
            if (inputs := read_inputs(build)).digest == stored.digest:
                files = msgspec.msgpack.decode((slot / _FILES).read_bytes(), type=_Files)
                _write_outputs(files, stored.scratch, scratch)
                os.utime(slot.parent)
                return Restored(build, inputs, files.sources)
    return None
