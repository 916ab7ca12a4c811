"""`fix --failing` and `verify` on one-token bugs in real Maven projects. Run it again to resume.

CLONES holds owner+name for each project of BUGS, checked out at its commit. Each bug is written into its
working tree, and taken out again. JDKS are the homes of the JDK versions that BUGS names.
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import click

from bugsieve.java.source import Source
from bugsieve.workspace.folders import write_whole
from models.mining.clean import method_words
from models.mining.projects import folder_name

Bug = dict[str, str]
"""A row of the list. `failing` holds the simple names of the test classes that fail under `mvn test`."""


@contextmanager
def _planted(path: Path, bug: Bug) -> Iterator[None]:
    right, start = path.read_bytes(), int(bug["offset"])
    if not right.startswith(bug["right"].encode(), start):
        raise click.ClickException(f"{path} is not as at {bug['commit']}")
    path.write_bytes(right[:start] + bug["wrong"].encode() + right[start + len(bug["right"]) :])
    try:
        yield
    finally:
        path.write_bytes(right)


def _run(folder: Path, jdk: str, *arguments: str, stdin: str = "") -> tuple[dict[str, Any], str, float]:
    started = time.monotonic()
    ran = subprocess.run(
        [sys.executable, "-m", "bugsieve", *arguments, "--json"],
        cwd=folder,
        env=os.environ | {"JAVA_HOME": jdk},
        input=stdin,
        capture_output=True,
        text=True,
    )
    return json.loads(ran.stdout or "{}"), ran.stderr.strip(), time.monotonic() - started


def _classes(tests: list[str]) -> list[str]:
    return sorted({test.partition("#")[0].rpartition(".")[2].partition("$")[0] for test in tests})


def _search(path: Path, folder: Path, jdk: str, bug: Bug) -> dict[str, Any]:
    method = Source(path.read_bytes()).method_at(int(bug["offset"]))
    with _planted(path, bug):
        found, said, seconds = _run(folder, jdk, "fix", "--failing")
    patches = found.get("patches", [])
    fixed = {fix["id"]: fix["fixed"] for one in found.get("methods", []) for fix in one["fixes"]}
    is_exact = [
        bool(method) and tuple(method_words(fixed[one["id"]])) == (method and method.words) for one in patches
    ]
    failing = _classes([failure["test"] for failure in found.get("failures", [])])
    return {"failing": failing, "patches": patches, "exact": is_exact, "said": said, "seconds": seconds}


def _verify(path: Path, folder: Path, jdk: str, bug: Bug) -> dict[str, Any]:
    """The bug is the patch."""
    with _planted(path, bug):
        diff = subprocess.run(["git", "diff"], cwd=folder, capture_output=True, check=True).stdout
    found, said, seconds = _run(folder, jdk, "verify", "-", stdin=diff.decode(errors="replace"))
    return {
        "broken": _classes(found.get("broken", [])),
        "complete": found.get("complete"),
        "said": said,
        "seconds": seconds,
    }


def _summarize(bugs: list[Bug], searches: dict[int, Any], verifications: dict[int, Any]) -> None:
    counts = Counter[str]()
    for number, found in searches.items():
        is_accepted = [one["verdict"] for one in found["patches"][:1]] == ["accepted"]
        counts["searched"] += 1
        counts["the build's failing classes"] += found["failing"] == bugs[number]["failing"].split()
        counts["a patch passes"] += bool(found["patches"])
        counts["the first is the original"] += any(found["exact"][:1])
        counts["one of three is"] += any(found["exact"])
        counts["accepted"] += is_accepted
        counts["accepted and the original"] += is_accepted and found["exact"][0]
    for number, found in verifications.items():
        counts["verified"] += 1
        counts["no broken class missed"] += set(bugs[number]["failing"].split()) <= set(found["broken"])
    seconds = {"median search": median([one["seconds"] for one in searches.values()] or [0])}
    click.echo(json.dumps({**counts, **seconds}))


@click.command(help=__doc__)
@click.argument("listed", metavar="BUGS", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--jdk", "jdks", type=(str, str), multiple=True, metavar="VERSION HOME")
@click.option("--only", type=click.Choice(["fix", "verify"]))
def main(listed: Path, clones: Path, out: Path, jdks: tuple[tuple[str, str], ...], only: str | None) -> None:
    with listed.open(newline="") as lines:
        bugs = list(csv.DictReader(lines, delimiter="\t"))
    out.mkdir(parents=True, exist_ok=True)
    results: dict[str, dict[int, Any]] = {"fix": {}, "verify": {}}
    for number, bug in enumerate(bugs):
        root = clones / folder_name(bug["project"])
        for command, measure in (("fix", _search), ("verify", _verify)):
            file = out / f"{root.name}-{Path(bug['path']).stem}-{bug['offset']}-{command}.json"
            if not file.exists() and only in (None, command):
                found = measure(root / bug["path"], root / bug["module"], dict(jdks)[bug["jdk"]], bug)
                write_whole(file, json.dumps(found, indent=1).encode())
            if file.exists():
                results[command][number] = json.loads(file.read_text())
    _summarize(bugs, results["fix"], results["verify"])


if __name__ == "__main__":
    main()
