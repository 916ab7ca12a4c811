"""Finds the learners. Each module or package in `learners` has `NAMES`, and a function `learners`."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

import bugsieve.repair.learners as package
from bugsieve.errors import InputError
from bugsieve.repair.learner import Cost, Learner, Role, Setup


@cache
def _modules() -> list[ModuleType]:
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return [import_module(f"{one.name}.learner" if one.ispkg else one.name) for one in found]


def reserved_names() -> list[str]:
    """Returns the names of bugsieve's own learners, installed or not."""
    return [name for module in _modules() for name in module.NAMES]


def choose_learners(setup: Setup) -> list[Learner]:
    """Returns all of them, the cheapest first, or those that the project names, in its order."""
    found: list[Learner] = [learner for module in _modules() for learner in module.learners(setup)]
    found.sort(key=lambda learner: (learner.traits.cost, learner.traits.role is not Role.NETWORK))
    local = [learner for learner in found if learner.traits.cost is not Cost.REMOTE]
    names, present = setup.settings.learners, dict.fromkeys(learner.name for learner in local)
    if unknown := [name for name in names if name not in (*present, *reserved_names())]:
        raise InputError(f"no learner is named {unknown[0]}; there are {', '.join(present)}")
    if not names:
        return found
    chosen = [learner for name in dict.fromkeys(names) for learner in local if learner.name == name]
    return chosen + [learner for learner in found if learner.traits.cost is Cost.REMOTE]
