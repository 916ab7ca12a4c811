"""Confinement inside the JVM, by an agent that checks the JDK's own file, socket and process methods."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

from bugsieve.errors import ConfinementError
from bugsieve.execution.confinement.policy import Policy
from bugsieve.java.jvm.process import QUICK_START
from bugsieve.workspace.folders import path_digest

SOURCES = Path(__file__).with_name("guard")
_FIRST_WITH_CLASS_FILE_API = 24
_ASM = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED"
_MANIFEST = "Premain-Class: bugsieve.guard.Agent\nCan-Retransform-Classes: true\nBoot-Class-Path: guard.jar\n"


def _javac(tools: Path, *arguments: str) -> str:
    command = [str(tools / "javac"), *(f"-J{option}" for option in QUICK_START), *arguments]
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if ran.returncode:
        raise ConfinementError(f"this JDK cannot build the guard: {' '.join(ran.stderr.split())[:200]}")
    return ran.stdout


def _build(jar: Path, tools: Path) -> None:
    """The agent edits class files with whichever library the JDK holds."""
    version = re.search(r"javac (\d+)", _javac(tools, "-version"))
    library = "classfile" if version and int(version[1]) >= _FIRST_WITH_CLASS_FILE_API else "asm"
    classes, sources = jar.with_suffix(""), [*SOURCES.glob("*.java"), SOURCES / library / "Patcher.java"]
    options = ["-proc:none", "-cp", str(classes), "-d", str(classes), *([_ASM] if library == "asm" else [])]
    _javac(tools, *options, *map(str, sources))
    with ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", _MANIFEST)
        for path in classes.rglob("*.class"):
            archive.write(path, path.relative_to(classes).as_posix())


def agent_options(policy: Policy, tools: Path, allow_processes: bool) -> list[str]:
    """Returns the JVM's options that load the guard. It cannot follow a child process into what that does."""
    if not (jar := Path(policy.denials).with_name(f"guard-{path_digest(tools)}") / "guard.jar").exists():
        _build(jar, tools)
    settings = {name: getattr(policy, name) for name in ("copy", "temporary", "denials", "changes", "strays")}
    return [
        f"-javaagent:{jar}",
        _ASM,
        "--add-opens=java.base/sun.nio.fs=ALL-UNNAMED",
        *(f"-Dbugsieve.guard.{name}={value}" for name, value in settings.items()),
        f"-Dbugsieve.guard.processes={allow_processes}",
        "-Djdk.attach.allowAttachSelf=true",  # so that Mockito needs no child process
        f"-Djdk.net.unixdomain.tmpdir={policy.temporary}",
        f"-Djava.util.prefs.userRoot={policy.temporary}",
    ]


class JvmGuard:
    """The last resort, which serves JUnit's JVM and refuses commands."""

    def __init__(self, reason: str) -> None:
        """`reason` says why the system cannot confine."""
        self._reason = reason

    def command_prefix(self, policy: Policy) -> Sequence[str]:
        raise ConfinementError(f"this system cannot confine a test command ({self._reason})")

    def jvm_prefix(self, policy: Policy) -> Sequence[str]:
        return ()

    def jvm_options(self, policy: Policy, tools: Path) -> Sequence[str]:
        return agent_options(policy, tools, allow_processes=False)

    def environment(self, policy: Policy) -> dict[str, str]:
        return {}

    def after_command(self, policy: Policy, read_denials: bool) -> None:
        """No command runs."""
