"""How long "Suggest fixes" takes for methods of about 150 tokens, on a warm server and as a command."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

import click

from benchmarks.client import Client
from bugsieve.decoding import to_text
from bugsieve.java.source import Method, Source


def _methods(sources: Path) -> Iterator[tuple[Path, Method]]:
    paths = sorted(sources.rglob("*.java"))
    for path in Random(0).sample(paths, len(paths)):
        suited = (m for m in Source(path.read_bytes()).methods if 135 <= len(m.words) <= 165 and not m.broken)
        yield from ((path, method) for method in islice(suited, 1))


@click.command(help=__doc__)
@click.argument("sources", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--methods", default=15)
def main(sources: Path, methods: int) -> None:
    client, times = Client(sources), defaultdict(list)
    chosen = list(islice(_methods(sources), methods + 2))
    for number, (path, method) in enumerate(chosen):
        uri = client.open(path, to_text(method.source.data))
        question = {
            "uri": uri,
            "position": {"line": method.line - 1, "character": 200},
            "partialResultToken": "p",
        }
        started, reached = perf_counter(), dict[str, float]()
        for answer in (
            m["params"]["value"]
            for m in client.exchange("bugsieve/suggest", question)
            if m.get("method") == "$/progress"
        ):
            for name in [answer["trace"][-1]["learner"], *["first suggestions"] * bool(answer["fixes"])]:
                reached.setdefault(name, perf_counter() - started)
        for name, seconds in reached.items() if number > 1 else ():  # the first two warm it up
            times[name].append(seconds)
    client.close()
    for path, method in chosen[:3]:
        started = perf_counter()
        subprocess.run(
            [sys.executable, "-m", "bugsieve", "fix", path, "--line", str(method.line)],
            capture_output=True,
            check=True,
        )
        times["command line"].append(perf_counter() - started)
    click.echo(json.dumps({name: round(1000 * median(found)) for name, found in times.items()}))


if __name__ == "__main__":
    main()
