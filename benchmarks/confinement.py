"""What confinement costs: the candidates tested a second in a built project, confined and not.

FILE holds a bug at LINE, which the tests reveal. Each candidate is that method with a new comment, so each is
compiled and fails as the original does. The two suites take turns, so that other load slows both alike.
"""

import json
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import click
import psutil

from bugsieve.api.tests import Tests, test_options
from bugsieve.execution.confinement import choice
from bugsieve.execution.session import open_suite
from bugsieve.execution.suite import Status, whole_file
from bugsieve.java.loading import load_java
from bugsieve.workspace.state import Workspace

_MECHANISMS = {"namespaces": ("namespaces",), "landlock": ("landlock",), "guard": ()}
_BUDGET = 3600


def _cpu_seconds() -> float:
    """Returns the processor time of this process and all below it, living or not."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children(recursive=True)))


@click.command(help=__doc__)
@click.argument("project", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("line", type=int)
@click.option("--junit", multiple=True)
@click.option("--classpath", default="")
@click.option("--test", "command", default="")
@click.option("--mechanism", "mechanisms", type=click.Choice(list(_MECHANISMS)), multiple=True, required=True)
@click.option("--rounds", default=10)
@click.option("--candidates", default=100, help="In each round.")
def main(
    project: Path,
    file: Path,
    line: int,
    junit: tuple[str, ...],
    classpath: str,
    command: str,
    mechanisms: tuple[str, ...],
    rounds: int,
    candidates: int,
) -> None:
    workspace, suites = Workspace(), {}
    loaded = load_java(project / file, workspace)
    data = loaded.source.data
    method = [one for one in loaded.source.methods if data.count(b"\n", 0, one.start) < line][-1]
    wall, cpu = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    with ExitStack() as stack:
        for name in "unconfined", *mechanisms:
            choice.LINUX_MECHANISMS = _MECHANISMS.get(name, ())
            tests = Tests(command, junit, classpath=classpath, unconfined=name not in _MECHANISMS)
            options = test_options(tests, project, project, _BUDGET, workspace)
            targets = [whole_file(loaded)]
            opened = stack.enter_context(
                open_suite(options, targets, None, False, workspace, lambda *_: None)
            )
            assert opened.suite
            suites[name] = opened.suite, opened.suite.begin(targets)[0]
        for turn in range(rounds):
            body = data[method.start : method.end - 1]
            texts = [b"%s/* %d %d */}" % (body, turn, number) for number in range(candidates)]
            for name, (suite, target) in suites.items():
                started, used = time.monotonic(), _cpu_seconds()
                for result in suite.attempt(target, method, texts, 1):
                    if result.status is not Status.FAILED or "touch" in result.reason:
                        raise click.ClickException(
                            f"a candidate did not fail as the original does: {result.reason}"
                        )
                wall[name].append(candidates / (time.monotonic() - started))
                cpu[name].append(candidates / (_cpu_seconds() - used))
    for name in suites:
        rates = {"per second": median(wall[name]), "per CPU second": median(cpu[name])}
        click.echo(json.dumps({"mechanism": name} | {key: round(rate, 3) for key, rate in rates.items()}))


if __name__ == "__main__":
    main()
