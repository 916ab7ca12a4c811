"""How many bugs of HumanEval-Java `fix --junit` mends, and how fast it tests candidates. It resumes."""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

import click
from tqdm import tqdm

from benchmarks.bugs import Bug, humaneval
from bugsieve.workspace.folders import write_whole
from models.mining.clean import method_words

LABELS = Path(__file__).with_name("patches.tsv")
_EFFORT = re.compile(r"([\d,]+) candidates tested in (\d+) s")


def digest(fixed: str) -> str:
    """What a label is for."""
    return sha256(" ".join(method_words(fixed)).encode()).hexdigest()[:8]


def _plain_seconds(bug: Bug, classpath: str) -> float:
    """Of `javac` and then `java`, for one candidate."""
    with tempfile.TemporaryDirectory() as out:
        started = time.monotonic()
        subprocess.run(["javac", "-nowarn", "-cp", classpath, "-d", out, str(bug.path)], capture_output=True)
        command = [
            "java",
            "-cp",
            out + os.pathsep + classpath,
            "org.junit.runner.JUnitCore",
            f"humaneval.TEST_{bug.name}",
        ]
        subprocess.run(command, capture_output=True, timeout=120)
        return time.monotonic() - started


def _attempt(bug: Bug, classpath: str, budget: float, compare: bool) -> dict[str, Any]:
    command = [
        sys.executable,
        "-m",
        "bugsieve",
        "fix",
        str(bug.path),
        "--json",
        "--junit",
        f"humaneval.TEST_{bug.name}",
    ]
    started = time.monotonic()
    ran = subprocess.run(
        [*command, "--classpath", classpath, "--budget", str(budget)], capture_output=True, text=True
    )
    row: dict[str, Any] = {"seconds": time.monotonic() - started, "said": ran.stderr.strip()}
    methods = json.loads(ran.stdout)["methods"] if ran.stdout else []
    row["fixes"] = [fix for method in methods for fix in method["fixes"] if fix["verdict"] == "accepted"]
    return row | ({"plain": _plain_seconds(bug, classpath)} if compare else {})


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("classpath")
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--budget", default=60.0)
def main(checkout: Path, classpath: str, out: Path, budget: float) -> None:
    out.mkdir(parents=True, exist_ok=True)
    bugs = list(humaneval(checkout))
    for number, bug in tqdm(
        Random().sample(list(enumerate(bugs)), len(bugs)), mininterval=30
    ):  # two runs share the work
        if not (path := out / f"{bug.name}.json").exists():
            write_whole(path, json.dumps(_attempt(bug, classpath, budget, number % 8 == 0)).encode())
    rows = [json.loads((out / f"{bug.name}.json").read_text()) for bug in bugs]
    with LABELS.open(newline="") as lines:
        labels = {(row["bug"], row["tokens"]): row["label"] for row in csv.DictReader(lines, delimiter="\t")}
    counts = Counter(bugs=len(bugs))
    for bug, best in ((bug, row["fixes"][0]) for bug, row in zip(bugs, rows, strict=True) if row["fixes"]):
        is_exact = tuple(method_words(best["fixed"])) == bug.right
        counts.update(
            [
                "passes",
                label := "exact" if is_exact else labels.get((bug.name, digest(best["fixed"])), "unlabelled"),
            ]
        )
        if label == "unlabelled":
            click.echo(f"{bug.name}\t{best['title']}", err=True)
    tested = sum(int(found[1].replace(",", "")) for row in rows if (found := _EFFORT.search(row["said"])))
    plain = sorted(row["plain"] for row in rows if "plain" in row)
    rates = {
        "a second": tested / sum(row["seconds"] for row in rows),
        "by javac and java": 1 / plain[len(plain) // 2],
    }
    click.echo(json.dumps({**counts, **{name: round(rate, 2) for name, rate in rates.items()}}))


if __name__ == "__main__":
    main()
