"""What `check` finds unasked in the test projects, and how many of their mined bugs it flags."""

import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import click

from bugsieve.repair.findings import Inspector
from models.mining.clean import method_words
from models.mining.fixes import read_fixes
from models.mining.projects import folder_name, read_projects

LABELS = Path(__file__).with_name("findings.tsv")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _findings(checkouts: Path) -> None:
    with LABELS.open(newline="") as lines:
        labels = {
            (row["project"], row["place"]): row["label"] for row in csv.DictReader(lines, delimiter="\t")
        }
    counts: Counter[str] = Counter()
    for project in (one for one in read_projects() if one.split == "test"):
        command = [sys.executable, "-m", "bugsieve", "check", ".", "--json"]
        answer = json.loads(
            subprocess.run(command, cwd=checkouts / folder_name(project.name), capture_output=True).stdout
        )
        counts["methods"] += answer["checked"]
        for method, fix in ((one, fix) for one in answer["methods"] for fix in one["fixes"]):
            place = f"{Path(method['path']).as_posix()}:{fix['line']}"
            counts.update(["findings", label := labels.pop((project.name, place), "unlabelled")])
            if not fix["diff"]:
                counts["without a fix"] += 1
            if label == "unlabelled":
                click.echo("\t".join([project.name, place, fix["rule"], fix["reason"]]), err=True)
    for (name, place), label in labels.items():
        click.echo(f"{name}\t{place}\tno longer found, and labelled: {label}", err=True)
    click.echo(json.dumps(counts))


def _mined(data: Path, split: str) -> None:
    """Counts the mined bugs with a finding, and those whose finding the developer's fix removes."""
    inspector, counts, rules = Inspector(), Counter[str](), Counter[str]()
    for fix in read_fixes(data, split):
        buggy = fix.pair.method(fix.pair.buggy)
        found = inspector.inspect(buggy).findings if buggy else []
        fixed = fix.pair.method(fix.pair.fixed) if found else None
        gone = Counter(one.rule for one in found) - Counter(
            one.rule for one in (inspector.inspect(fixed).findings if fixed else ())
        )
        exact = any(tuple(method_words(one.fix.fixed.decode())) == fix.fixed for one in found if one.fix)
        counts.update(
            {"bugs": 1, "with a finding": bool(found), "which the fix removes": bool(gone), "exactly": exact}
        )
        rules.update(gone.keys())
    click.echo(json.dumps({"split": split, **counts, "rules": dict(rules.most_common())}))


@click.command(help=__doc__)
@click.option(
    "--checkouts", type=_FOLDER, help="Holds owner+name for each test project, at its listed commit."
)
@click.option("--fixes", type=_FOLDER, help="The cleaned mined fixes.")
@click.option("--split", type=click.Choice(["train", "valid", "test"]), default="test")
def main(checkouts: Path | None, fixes: Path | None, split: str) -> None:
    if checkouts:
        _findings(checkouts)
    if fixes:
        _mined(fixes, split)


if __name__ == "__main__":
    main()
