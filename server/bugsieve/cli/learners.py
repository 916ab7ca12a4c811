"""`bugsieve learners`."""

from pathlib import Path

from bugsieve.cli.terminal import ProgressLine, complain, print_json, say
from bugsieve.errors import InputError
from bugsieve.repair.candidates import LM, MUTATE, Learner
from bugsieve.repair.learners.endpoint import EndpointLearner
from bugsieve.repair.learners.installed import add_language_model, add_learner
from bugsieve.repair.learners.lm.learner import LanguageLearner
from bugsieve.repair.learners.neural.learner import NeuralLearner
from bugsieve.repair.learners.pattern import RULES
from bugsieve.repair.repairer import Repairer
from bugsieve.workspace.settings import project_root, read_settings, read_user_settings


def _network(learner: NeuralLearner) -> dict[str, object]:
    manifest = learner.network.manifest
    settings = manifest.settings
    kind = "attention RNN" if settings["recurrent"] else "transformer"
    reads = "syntax tree" if settings["tree"] else "tokens"
    writes = "a diff" if settings["output"] == "edits" else "tokens"
    return {
        "description": f"{kind}, {reads} to {writes}",
        "folder": str(learner.folder),
        "figures": manifest.figures,
    }


def _describe(learner: Learner) -> dict[str, object]:
    try:
        if isinstance(learner, NeuralLearner):
            return _network(learner)
        if isinstance(learner, LanguageLearner):
            model = learner.model.settings["model"]
            return {
                "description": f"{model} judges the candidates",
                "folder": str(learner.folder),
                "model": model,
            }
    except InputError as error:
        complain(str(error))
        return {"description": "cannot run", "error": str(error)}
    if isinstance(learner, EndpointLearner):
        return {"description": f"your LLM at {learner.host}"}
    if learner.name == MUTATE:
        return {"description": "small edits, ordered by how often real fixes make them"}
    return {"description": "rules for near-certain bugs", "rules": [rule.name for rule in RULES]}


def show(as_json: bool) -> None:
    cascade = Repairer(read_settings(project_root(Path.cwd()))).build_cascade(read_user_settings(), None)
    rows = [{"name": learner.name, **_describe(learner)} for learner in cascade.learners]
    if as_json:
        print_json({"learners": rows})
        return
    for row in rows:
        say(f"{row['name']:10} {row['description']}")


def add(learner: str, model: str | None) -> None:
    if learner == LM:
        model = model or read_user_settings().lm_model
        with ProgressLine() as progress:
            add_language_model(model, progress)
    elif model:
        raise InputError("--model is for lm alone")
    say(f"Added {LM if learner == LM else add_learner(Path(learner))}.")
