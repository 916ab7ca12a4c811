"""Times each feature through the command line and through the server, beside its peer or its limit."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from statistics import median

import click
import psutil

from benchmarks.client import Client
from benchmarks.latency import suggestion_times
from bugsieve.java.paths import is_generated
from bugsieve.workspace.decoding import to_text

REPORT = "Session expires too early\n\nAfter a restart a persisted session is invalid before its timeout."
_BUGSIEVE = (sys.executable, "-m", "bugsieve")
_LONG_FILE_LINES, _IDLE_SECONDS = 10_000, 5
_MEGABYTE = 2**20


def _median_ms(work: Callable[[], object], times: int = 1) -> int:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return round(1000 * median(once() for _ in range(times)))


def _run(command: Sequence[object], allowed: Sequence[int] = (0, 1)) -> None:
    ran = subprocess.run(
        list(map(str, command)), input=REPORT.encode(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if ran.returncode not in allowed:
        raise click.ClickException(ran.stderr.decode(errors="replace")[-300:])


def _commands(root: Path, scratch: Path, check: bool) -> dict[str, int]:
    caches = (scratch / str(number) for number in count())

    def localize(is_cold: bool) -> None:
        os.environ["BUGSIEVE_CACHE_DIR"] = str(next(caches)) if is_cold else os.environ["BUGSIEVE_CACHE_DIR"]
        _run([*_BUGSIEVE, "localize", "-", "--repo", root])

    times = {
        "git log": _median_ms(lambda: _run(["git", "-C", root, "log", "--no-renames", "--name-only"]), 3),
        "localize, empty cache": _median_ms(lambda: localize(True), 3),
        "localize again": _median_ms(lambda: localize(False), 5),
    }
    if check:
        times["check"] = _median_ms(lambda: _run([*_BUGSIEVE, "check", root]))
        times["check --since HEAD"] = _median_ms(lambda: _run([*_BUGSIEVE, "check", root, "--since", "HEAD"]))
    if check and shutil.which("pmd"):
        rules = (
            "-R",
            "category/java/errorprone.xml",
            "--no-cache",
            "--no-progress",
            "--threads",
            os.cpu_count(),
        )
        times["PMD"] = _median_ms(lambda: _run(["pmd", "check", "-d", root, *rules], (0, 4, 5)))
    return times


def _long_file(root: Path) -> str:
    """Returns a file of about 10,000 lines: the project's longest classes, nested in one."""
    lines = ["class Long {"]
    for path in sorted(root.rglob("*.java"), key=lambda one: -one.stat().st_size) * 200:
        if len(lines) < _LONG_FILE_LINES and not is_generated(path.read_bytes()):
            lines += [
                line
                for line in to_text(path.read_bytes()).split("\n")
                if not line.startswith(("import ", "package "))
            ]
    return "\n".join([*lines, "void typed() { int n = 0; }", "}"])


def _typing(client: Client, root: Path) -> dict[str, int]:
    text, versions = _long_file(root), count(1)
    uri = (root / "Long.java").resolve().as_uri()
    other = {"textDocument": {"uri": "file:///Other.java"}, "position": {"line": 0, "character": 0}}

    def press_key() -> None:
        change = {
            "text": text.replace("typed() { int n = 0", f"typed() {{ int n = {(version := next(versions))}")
        }
        client.send(
            "textDocument/didChange",
            {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]},
        )
        client.request("textDocument/hover", other)

    def type_and_pause() -> None:
        press_key()
        client.wait_for_findings()

    return {
        "open 10,000 lines": _median_ms(lambda: client.open(root / "Long.java", text)),
        "a key there": _median_ms(press_key, 21),
        "findings after a key": _median_ms(type_and_pause, 5),
    }


def _server(root: Path, methods: int) -> dict[str, float]:
    client = Client(root)
    figures: dict[str, float] = {
        "first localize": _median_ms(lambda: client.request("bugsieve/localize", {"report": REPORT})),
        "localize again": _median_ms(lambda: client.request("bugsieve/localize", {"report": REPORT}), 11),
        **_typing(client, root),
        **suggestion_times(client, root, methods),
    }
    process = psutil.Process(client.process.pid)
    time.sleep(2)
    processes = [process, *process.children(recursive=True)]
    before = [sum(one.cpu_times()[:2]) for one in processes]
    time.sleep(_IDLE_SECONDS)
    for label, one, earlier in zip(("server", "compiler"), processes, before, strict=False):
        figures[f"{label} MB"] = one.memory_info().rss // _MEGABYTE
        figures[f"{label} CPU % when idle"] = round(
            100 * (sum(one.cpu_times()[:2]) - earlier) / _IDLE_SECONDS, 1
        )
    client.close()
    return figures


@click.command(help=__doc__)
@click.argument(
    "projects", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--methods", default=15, help="How many to ask for fixes.")
@click.option("--check/--no-check", default=True, help="Time `check`, and PMD if it is on PATH.")
def main(projects: tuple[Path, ...], methods: int, check: bool) -> None:
    for root in projects:
        with tempfile.TemporaryDirectory() as scratch:
            click.echo(
                json.dumps({"project": root.name, "command line, ms": _commands(root, Path(scratch), check)})
            )
            click.echo(json.dumps({"project": root.name, "server, ms": _server(root, methods)}))


if __name__ == "__main__":
    main()
