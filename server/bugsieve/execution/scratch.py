"""A copy of the project to build and test in, so that the user's own files are never touched."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.execution import keeper
from bugsieve.execution.checkpoint import Checkpoint, copy_file
from bugsieve.execution.confinement.choice import choose_sandbox
from bugsieve.execution.confinement.commands import ConfinedCommands
from bugsieve.execution.confinement.journal import refuse_denials, take_denials, take_entries
from bugsieve.execution.confinement.policy import Policy
from bugsieve.execution.confinement.sandbox import Sandbox
from bugsieve.execution.git_copy import copy_git_folder
from bugsieve.execution.processes import OWN_GROUP, CommandResult, run_command
from bugsieve.execution.removal import remove
from bugsieve.java.jvm.process import Jvm, jdk
from bugsieve.java.projects import BUILD_FILES

MAX_BYTES, MAX_FILES = 4 << 30, 500_000
_BUILD_SECONDS = 1800
_PREFIX = "bugsieve-scratch-"
_PATH_START = re.compile(r"(?<![\w./~$})-])/|(?<= -\w)/|(?<![\w])[A-Za-z]:[\\/]")
_NAME_END = re.compile(r"""[/\\\s"';:&|()<>,]|$""")


def _is_build_output(path: str) -> bool:
    """Returns True for Maven's `target` and Gradle's `build`."""
    parent, name = os.path.split(path)
    if name == "target":
        return os.path.isfile(os.path.join(parent, BUILD_FILES[0]))
    made = ("classes/java", "tmp/compileJava", "tmp/jar")
    return name == "build" and any(os.path.isdir(os.path.join(path, folder)) for folder in made)


def _files(root: Path, with_outputs: bool) -> list[os.DirEntry[str]]:
    """Returns the entries to copy, each folder before what it holds."""
    found: list[os.DirEntry[str]] = []
    waiting, size = [str(root)], 0
    while waiting:
        check_cancelled()
        with suppress(PermissionError), os.scandir(waiting.pop()) as listed:
            entries = [
                entry
                for entry in listed
                if entry.name != ".git" and not entry.name.startswith(_PREFIX)
                if with_outputs or not _is_build_output(entry.path)
            ]
            found += entries
            waiting += (entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
            size += sum(entry.stat(follow_symlinks=False).st_size for entry in entries)
        if size > MAX_BYTES or len(found) > MAX_FILES:
            raise InputError(
                f"{root} is too large to copy for the tests: over {MAX_BYTES >> 30} GB or {MAX_FILES:,} files"
            )
    return found


def _leading_path(text: str, root: Path) -> str:
    """Returns the shortest start of the text that is a path into the project, or nothing."""
    for end in _NAME_END.finditer(text, 1):
        path = text[: end.start()]
        if os.path.exists(path) and Path(path).resolve().is_relative_to(root):
            return path
        if end[0] == "/" and not os.path.isdir(path):
            break
    return ""


def _identity(folder: Path) -> int | None:
    return folder.stat().st_ino if folder.is_dir() else None


class Scratch:
    """A confined run can write to `copy` and `temporary`, and not to the rest of `folder`."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder, self.copy = root, folder, folder / "project" / root.name
        self.temporary = folder / "tmp"
        self.environment = os.environ | {keeper.MARK: str(folder), "TMPDIR": str(self.temporary)}
        self.java_files: list[Path] = []
        """The user's own."""
        self.replaced: set[Path] = set()
        """The files of the project that the copy has had in another version."""
        self._denials, self._changes = folder / "denials", folder / "changes"
        journals = str(self._denials), str(self._changes), str(folder / keeper.STRAYS)
        self._policy = Policy(str(root), str(self.copy), str(self.temporary), *journals, caches=[])
        self._sandbox: Sandbox | None = None
        self._commands: ConfinedCommands | None = None
        self._checkpoint: Checkpoint | None = None
        self._written: set[str] = set()
        self._links: dict[str, Path] = {}
        self._jvms: dict[Jvm, int | None] = {}

    def fill(self, confined: bool, with_outputs: bool) -> None:
        entries = _files(self.root, with_outputs)
        self.folder.mkdir(0o700)
        self.copy.mkdir(parents=True)
        self.temporary.mkdir()
        if confined:
            self._sandbox = choose_sandbox(self._policy)
            self._commands = ConfinedCommands(self._sandbox, self._policy, self.environment)
        start, copy = len(str(self.root)), str(self.copy)
        for entry in entries:
            check_cancelled()
            target = copy + entry.path[start:]
            if entry.is_symlink():
                os.symlink(self.inside(Path(os.path.realpath(entry))), target)
            elif entry.is_dir():
                os.makedirs(target, exist_ok=True)
            elif entry.is_file() and os.access(entry, os.R_OK):
                copy_file(entry.path, target, entry.stat())
                if entry.name.endswith(".java"):
                    self.java_files.append(Path(entry.path))
        copy_git_folder(self.root, self.copy)

    def inside(self, path: Path) -> Path:
        """Returns where a path of the project is in the copy, also if a link leads to the project.

        Any other path stays as it is.
        """
        known = path if path.is_relative_to(self.root) else Path(os.path.realpath(path))
        if known.is_relative_to(self.root) and not known.is_relative_to(self.folder):
            return self.copy / known.relative_to(self.root)
        return path

    def write(self, path: Path, data: bytes | None) -> None:
        """Writes, creates or deletes the copy's version of a project file, until the next `restore`."""
        inside = self.inside(path)
        target = Path(os.path.realpath(inside.parent), inside.name)
        if not target.parent.is_relative_to(self.copy) or inside.name == "..":
            raise InputError(f"{path} is outside {self.root}, which is what the tests run on")
        self._written.add(str(target))
        self.replaced.add(self.root / inside.relative_to(self.copy))
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = target.stat().st_mode if target.is_file() else None
        remove(str(target))
        if data is not None:
            with target.open("xb") as file:
                file.write(data)
            if mode:
                target.chmod(mode)
        if path.suffix == ".java" and (data is None) == (path in self.java_files):
            (self.java_files.remove if data is None else self.java_files.append)(path)

    def remove_outputs(self) -> None:
        """Removes from the copy all that Maven or Gradle has built."""
        for parent, folders, _ in os.walk(self.copy):
            for name in [name for name in folders if _is_build_output(os.path.join(parent, name))]:
                remove(os.path.join(parent, name))
                folders.remove(name)

    def as_users(self, text: str) -> str:
        """Returns a message with its paths into the copy led back to the project."""
        return text.replace(str(self.copy), str(self.root))

    def ensure_checkpoint(self) -> None:
        if not self._checkpoint:
            self.checkpoint()

    def drop_checkpoint(self) -> None:
        """Makes all later changes last, until the next checkpoint."""
        self._checkpoint = None

    def checkpoint(self) -> None:
        """Records the copy as it stands, for `restore`."""
        take_entries(self._changes)
        self._written.clear()
        self._checkpoint = Checkpoint(self.copy, self.folder / "checkpoint")

    def restore(self) -> None:
        """Undoes all that runs and `write` did to the copy since `checkpoint`."""
        if not self._checkpoint:
            return
        changed = [*take_entries(self._changes), *self._written]
        self._written.clear()
        self._checkpoint.restore(changed if self._sandbox else [str(self.copy)])
        for jvm, folder in self._jvms.items():
            if jvm.is_running and _identity(jvm.folder) != folder:  # it stands in a folder that was deleted
                jvm.close()

    def denied(self) -> list[str]:
        """Returns the files, servers and processes that runs were denied since the last call."""
        if (denied := take_denials(self._denials)) and self._commands:
            self._commands.close()  # such a run may also have wrecked the caches that a daemon still sees
        return denied

    def check_confinement(self) -> None:
        """Raises ConfinementError if `denied` has anything to tell."""
        refuse_denials(self.denied())

    def start_jvm(
        self,
        options: Sequence[str],
        folder: Path,
        tools: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> Jvm:
        """Starts the helper's JVM, confined, in a folder of the copy. `tools` is a JDK's `bin`."""
        keeper.remove_strays(str(self.folder))
        folder.mkdir(parents=True, exist_ok=True)
        jvm = Jvm(
            f"-Djava.io.tmpdir={self.temporary}",
            *(self._sandbox.jvm_options(self._policy, tools or jdk() or Path()) if self._sandbox else ()),
            *options,
            folder=folder,
            environment={**self.environment, **(environment or {})},
            launcher=self._sandbox.jvm_prefix(self._policy) if self._sandbox else (),
            tools=tools,
        )
        self._jvms = {old: identity for old, identity in self._jvms.items() if old.is_running}
        self._jvms[jvm] = _identity(folder)
        return jvm

    def run_build(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str], is_own_code: bool
    ) -> CommandResult:
        """Runs a build of the user's own code unconfined, and any other confined. No daemon survives."""
        if self._commands and not is_own_code:
            variables = (f"{name}={value}" for name, value in environment.items())
            return self.run_original(["env", *variables, *command], folder, _BUILD_SECONDS)
        variables_of_run = {**self.environment, **environment}
        result = run_command(command, folder, variables_of_run, _BUILD_SECONDS, self._end_processes)
        self._end_processes()
        return result

    def run(self, command: str | Sequence[str], folder: Path, seconds: float) -> CommandResult:
        """Runs a command confined. A string is for the shell, with the project's paths led to the copy."""
        if self._commands:
            return self._commands.run(self._redirect(command), folder, seconds)
        return run_command(self._redirect(command), folder, self.environment, seconds, self._end_processes)

    def run_original(self, command: str | Sequence[str], folder: Path, seconds: float) -> CommandResult:
        """Runs the tests of the unchanged code as `run` does, and raises ConfinementError if they need more.

        If their build lacks dependencies, it first runs once with the network and its caches open to it.
        """
        if self._commands:
            return self._commands.run_original(self._redirect(command), folder, seconds)
        return self.run(command, folder, seconds)

    def close(self) -> None:
        if self._commands:
            self._commands.close()
        for jvm in self._jvms:
            jvm.close()

    def _end_processes(self) -> None:
        keeper.end_processes(str(self.folder))

    def _redirect(self, command: str | Sequence[str]) -> str | Sequence[str]:
        """Returns a shell command with each path into the project replaced by one into the copy."""
        if not isinstance(command, str):
            return command
        result, done = "", 0
        for start in (found.start() for found in _PATH_START.finditer(command)):
            if start >= done and (path := _leading_path(command[start:], self.root)):
                result += command[done:start] + str(self._stand_in(path))
                done = start + len(path)
        return result + command[done:]

    def _stand_in(self, path: str) -> Path:
        """A link is replaced by a link, since the real name may need quotes that the command lacks."""
        if not os.path.islink(path):
            return self.inside(Path(path))
        if path not in self._links:
            self._links[path] = self.folder / f"link-{len(self._links)}"
            self._links[path].symlink_to(self.inside(Path(path)))
        return self._links[path]


@contextmanager
def scratch_copy(
    root: Path, unsaved: Mapping[Path, bytes | None], confined: bool = True, with_outputs: bool = True
) -> Iterator[Scratch]:
    """`root` is a real path. The copy gets the `unsaved` text of files, and lacks those that have None."""
    scratch = Scratch(root, Path(tempfile.gettempdir()).resolve() / f"{_PREFIX}{secrets.token_hex(8)}")
    command = [sys.executable, "-I", keeper.__file__, str(scratch.folder)]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=OWN_GROUP,
    ):
        scratch.fill(confined, with_outputs)
        for path, data in unsaved.items():
            if scratch.inside(path) != path and (path.read_bytes() if path.is_file() else None) != data:
                scratch.write(path, data)
        with closing(scratch):
            yield scratch
