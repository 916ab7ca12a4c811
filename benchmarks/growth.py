"""CPU time and peak memory of the command line at one size of input, and at ten times that size."""

import gc
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.tables import table

_BUG = "int sum(int[] all) { int n = 0; for (int i = 0; i <= all.length; i++) n += all[i]; return n; }"
_COMMANDS = {
    "check": ("A.java", ["check", "A.java"]),
    "fix": ("A.java", ["fix", "A.java", "--line", "2"]),
    "localize": ("report.txt", ["localize", "report.txt"]),
    "index": ("A.java", ["localize", "report.txt"]),
    "issues import": ("issues.txt", ["issues", "import", "issues.txt"]),
}


class Axis(NamedTuple):
    name: str
    size: int
    text: Callable[[int], str]
    commands: tuple[str, ...] = ("check", "fix")


def _each(template: str, count: int, separator: str = "\n") -> str:
    return separator.join(template.replace("#", str(number)) for number in range(count))


def _class(members: str) -> str:
    return f"class A {{\n{_BUG}\n{members}\n}}"


def _method(body: str) -> str:
    return f"class A {{\nObject m(int n, String s, StringBuilder b) {{\n{body}\n}}\n}}"


def _report(name: str, size: int, text: Callable[[int], str]) -> Axis:
    return Axis(name, size, lambda n: f"The sum is wrong\n{text(n)}\n", ("localize",))


_PROPERTY = "private int f#;\nint getF#() { return f#; }\nvoid setF#(int f#) { this.f# = f#; }"
_GUARDED = "String get#(String s) { if (s != null && s.isEmpty()) return s.trim(); return name(s); }"
_LOGGING = 'void m#(Exception e, String s) { if (s == "a") log.warn("Step {} failed", s, e); }'
_ALL = ("check", "fix", "index")
AXES = [
    Axis("fields of a bean", 150, lambda n: _class(_each(_PROPERTY, n)), _ALL),
    Axis("methods", 150, lambda n: _class(_each(_GUARDED, n)), _ALL),
    Axis("methods with a finding", 100, lambda n: _class(_each(_BUG.replace("sum", "s#"), n)), ("check",)),
    Axis("log calls", 150, lambda n: _class(_each(_LOGGING, n)), ("check",)),
    Axis("comments", 150, lambda n: _method(_each("n++; // step #", n) + "\nreturn n / 2 * 1.0;")),
    Axis("imports", 150, lambda n: _each("import a.B#;", n, " ") + _class(_each(_GUARDED, n))),
    Axis("locals", 150, lambda n: _method(_each("int v# = n + #;", n) + "\nreturn n;")),
    Axis("statements", 150, lambda n: _method(_each("n += s.indexOf('a', #);", n) + "\nreturn n;")),
    Axis("guard clauses", 150, lambda n: _method(_each("if (n == #) return s.trim();", n) + "\nreturn n;")),
    Axis("loops", 100, lambda n: _method(_each("for (int i = 0; i < #; i++) n += i;", n) + "\nreturn n;")),
    Axis("lambdas", 100, lambda n: _method(_each("b.chars().map(c -> c + #).sum();", n) + "\nreturn n;")),
    Axis(
        "else-if chain",
        100,
        lambda n: _method(_each("if (n == #) s = s.trim(); else", n) + " n++; return s;"),
    ),
    Axis("call chain", 100, lambda n: _method(f"return b{_each('.append(#)', n)};")),
    Axis(
        "switch cases",
        150,
        lambda n: _method(f"switch (n) {{ {_each('case #: n++; break;', n)} }} return n;"),
    ),
    Axis("array literal", 1000, lambda n: _method(f"return new int[] {{ {_each('#', n, ', ')} }};")),
    Axis("arguments", 150, lambda n: _method(f"return java.util.List.of({_each('n + #', n, ', ')});")),
    Axis("concatenation", 120, lambda n: _method(f"return {_each('s', n, ' + ')};")),
    Axis("chain of `||`", 120, lambda n: _method(f"return {_each('n == #', n, ' || ')};")),
    Axis("nested parentheses", 195, lambda n: _method(f"return {'(' * n}n{')' * n};")),
    Axis("nested sums", 95, lambda n: _method(f"return {'(' * n}n{' + 1)' * n};")),
    Axis("nested blocks", 90, lambda n: _method(f"{_each('if (n > #) {', n)} n++; {'}' * n} return n;")),
    Axis("long string literal", 6000, lambda n: _method(f'return "{"ab " * n}" + n;'), _ALL),
    Axis("indent in a broken file", 10_000, lambda n: _class(" " * n + "int x = ;\nvoid m() { if ("), _ALL),
    _report("spaces before a line", 10_000, lambda n: " " * n + "x"),
    _report("stars before a line", 10_000, lambda n: "*" * n + "x"),
    _report("one long word", 10_000, lambda n: "a" * n),
    _report("one dotted name", 10_000, lambda n: "a." * n + "A"),
    _report("words", 2000, lambda n: _each("word# sum", n, " ")),
    _report("links", 300, lambda n: _each("https://example.com/src/A.java?#", n)),
    _report("frames", 2000, lambda n: _each("\tat A.sum(A.java:#)", n)),
    _report("frames in a log", 2000, lambda n: _each("12:00:# E Tag: \tat A.sum(A.java:#)", n)),
    Axis(
        "issues in a CSV",
        2000,
        lambda n: "Issue key,Summary,Created\n" + _each("A-#,Slow #,13/03/2024 14:00", n),
        ("issues import",),
    ),
]


def _run(axis: Axis, command: str, size: int, folder: Path) -> float:
    from bugsieve.cli.main import main as bugsieve

    name, arguments = _COMMANDS[command]
    folder.mkdir()
    subprocess.run(["git", "init", "-q", folder], check=True)
    files = {"A.java": _class(""), "report.txt": "The sum is wrong"} | {name: axis.text(size)}
    for path, text in files.items():
        (folder / path).write_text(text)
    sys.argv = ["bugsieve", *arguments]
    gc.collect()
    started = time.process_time()
    with chdir(folder), open(os.devnull, "w") as silence, redirect_stdout(silence), redirect_stderr(silence):
        try:
            bugsieve()
        except SystemExit as ended:
            if ended.code not in (None, 0, 1):
                raise RuntimeError(f"{command} refused {axis.name}") from None
    return time.process_time() - started


def _measure(number: int, command: str) -> list[tuple[float, int]]:
    """Returns CPU seconds and peak megabytes at both sizes. A tiny run first loads code and models."""
    axis, figures = AXES[number], []
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("CACHE", "DATA", "CONFIG"):
            os.environ[f"BUGSIEVE_{kind}_DIR"] = scratch
        Path(scratch, "settings.toml").write_text("compile = false")
        for size in (2, axis.size, 10 * axis.size):
            seconds = _run(axis, command, size, Path(scratch, str(size)))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            figures.append((seconds, peak >> (20 if sys.platform == "darwin" else 10)))
    return figures[1:]


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option(
    "--command", "commands", type=click.Choice(list(_COMMANDS)), multiple=True, default=list(_COMMANDS)
)
def main(names: tuple[str, ...], commands: tuple[str, ...]) -> None:
    rows = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for number, axis in enumerate(AXES):
            for command in axis.commands:
                if command in commands and (not names or axis.name in names):
                    (small, small_peak), (large, large_peak) = pool.submit(_measure, number, command).result()
                    times = f"{1000 * small:,.0f} / {1000 * large:,.0f}"
                    ratio, peaks = f"{large / small:.1f}", f"{small_peak} / {large_peak}"
                    rows.append([f"{axis.name}: {command}", f"{axis.size:,}", times, ratio, peaks])
                    click.echo(" | ".join(rows[-1]), err=True)
    click.echo(table("Growth", ["input", "N", "CPU ms at N / 10 N", "ratio", "peak MB at N / 10 N"], rows))


if __name__ == "__main__":
    main()
