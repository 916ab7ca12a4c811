"""Lists, adds and removes learners."""

from pathlib import Path

from bugsieve.api.suggest import learners_for
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.repair.learner import Learner
from bugsieve.repair.learners.lm.learner import LM, adapted_model, add_language_model
from bugsieve.repair.learners.neural.learner import add_network
from bugsieve.repair.store import added_names, remove_learner
from bugsieve.workspace.state import Workspace

__all__ = ["add_learner", "add_lm", "has_lm", "list_learners", "remove_learner"]


def _description(learner: Learner) -> dict[str, object]:
    try:
        return learner.describe()
    except InputError as error:
        return {"description": "cannot run", "error": str(error)}


def list_learners(folder: Path | None, workspace: Workspace) -> list[dict[str, object]]:
    """Returns each with its `name` and `description`, in the cascade's order."""
    learners: dict[str, Learner] = {}
    for learner in learners_for(folder, workspace):
        learners.setdefault(learner.name, learner)
    return [{"name": name, **_description(learner)} for name, learner in learners.items()]


def has_lm() -> bool:
    return LM in added_names()


def add_lm(model: str | None, workspace: Workspace, progress: Progress) -> str:
    """Downloads and prepares the language model, and returns its name."""
    add_language_model(model := model or workspace.user_settings().lm_model, progress)
    return model


def add_learner(learner: str, model: str | None, workspace: Workspace, progress: Progress) -> str:
    """`learner` is `lm`, or the folder of an exported network or an adapter. Returns its name."""
    if learner == LM:
        add_lm(model, workspace, progress)
        return LM
    if base := adapted_model(Path(learner)):
        add_language_model(model or base, progress, Path(learner))
        return LM
    if model:
        raise InputError("--model is for lm alone")
    return add_network(Path(learner))
