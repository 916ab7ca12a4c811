"""`bugsieve learners`."""

from pathlib import Path

from bugsieve.api import Workspace
from bugsieve.api.learners import add_learner, list_learners
from bugsieve.cli.terminal import ProgressLine, print_error, print_json, say


def show(as_json: bool) -> None:
    rows = list_learners(Path.cwd(), Workspace())
    for row in (one for one in rows if "error" in one):
        print_error(str(row["error"]))
    if as_json:
        print_json({"learners": rows})
        return
    for row in rows:
        say(f"{row['name']:10} {row['description']}")


def add(learner: str, model: str | None) -> None:
    with ProgressLine() as progress:
        name = add_learner(learner, model, Workspace(), progress)
    say(f"Added {name}.")
