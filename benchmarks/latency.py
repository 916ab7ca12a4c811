"""How long "Suggest fixes" takes for methods of about 150 tokens, on a warm server and as a command."""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from benchmarks.client import Client
from bugsieve.java.source import Method, Source
from bugsieve.workspace.decoding import to_text

_WARMUP_METHODS = 2


def _methods(sources: Path) -> Iterator[tuple[Path, Method]]:
    paths = sorted(sources.rglob("*.java"))
    for path in Random(0).sample(paths, len(paths)):
        suited = (m for m in Source(path.read_bytes()).methods if 135 <= len(m.words) <= 165 and not m.broken)
        yield from ((path, method) for method in islice(suited, 1))


def suggestion_times(client: Client, sources: Path, count: int) -> dict[str, int]:
    """Returns the median milliseconds until the first suggestions, and until the end of each stage."""
    chosen, times = (
        list(islice(_methods(sources), count + _WARMUP_METHODS if count else 0)),
        defaultdict(list),
    )
    for number, (path, method) in enumerate(chosen):
        uri, position = (
            client.open(path, to_text(method.source.data)),
            {"line": method.line - 1, "character": 200},
        )
        started, reached = perf_counter(), dict[str, float]()
        for message in client.exchange(
            "bugsieve/suggest", {"uri": uri, "position": position, "partialResultToken": "p"}
        ):
            if answer := message.get("params", {}).get("value"):
                reached.setdefault(answer["trace"][-1]["learner"], perf_counter() - started)
                if answer["fixes"]:
                    reached.setdefault("first suggestions", perf_counter() - started)
        if number >= _WARMUP_METHODS:
            for name, seconds in reached.items():
                times[name].append(seconds)
    for path, method in chosen[:3]:
        started = perf_counter()
        command = [sys.executable, "-m", "bugsieve", "fix", str(path), "--line", str(method.line)]
        subprocess.run(command, capture_output=True, check=True)
        times["fix as a command"].append(perf_counter() - started)
    return {name: round(1000 * median(found)) for name, found in times.items()}
