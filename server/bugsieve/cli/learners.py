"""`bugsieve learners`."""

from pathlib import Path

from bugsieve.cli.terminal import complain, print_json, say
from bugsieve.errors import InputError
from bugsieve.repair.installed import choose_learners
from bugsieve.repair.learners.neural import NeuralLearner
from bugsieve.repair.learners.pattern import RULES
from bugsieve.settings import project_root, read_settings


def _describe(learner: NeuralLearner) -> dict[str, object]:
    try:
        manifest = learner.network.manifest
    except InputError as error:
        complain(str(error))
        return {"description": "cannot run", "error": str(error)}
    settings = manifest.settings
    kind = "attention RNN" if settings["recurrent"] else "transformer"
    reads, writes = (
        "syntax tree" if settings["tree"] else "tokens",
        "a diff" if settings["output"] == "edits" else "tokens",
    )
    return {
        "description": f"{kind}, {reads} to {writes}",
        "folder": str(learner.folder),
        "figures": manifest.figures,
    }


def show(as_json: bool) -> None:
    rules = {"description": "rules for near-certain bugs", "rules": [rule.name for rule in RULES]}
    learners = choose_learners(read_settings(project_root(Path.cwd())).learners)
    rows = [
        {"name": one.name, **(_describe(one) if isinstance(one, NeuralLearner) else rules)}
        for one in learners
    ]
    if as_json:
        print_json({"learners": rows})
        return
    for row in rows:
        say(f"{row['name']:10} {row['description']}")
