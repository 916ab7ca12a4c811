"""Finds the tests that fail, by running them."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.confinement.journal import refuse_denials
from bugsieve.execution.module_tests import OUT_OF_TIME, ModuleTests
from bugsieve.execution.outcomes import Outcomes
from bugsieve.execution.records import Record
from bugsieve.execution.runner import ORIGINAL, UNLIMITED_TICKS, Limits
from bugsieve.java.jvm.process import UNFINISHED

BUILD_SECONDS = 1800.0
"""For all the tests of a module, where no budget holds."""


class Survey(NamedTuple):
    """How the classes of a module end, each on the fast path if that agrees with the build."""

    outcomes: dict[str, Outcomes]
    obstacles: dict[str, str]
    """Why a class has no outcomes."""
    denied: list[str]
    by_build: set[str]
    records: dict[str, Record]

    @property
    def names(self) -> list[str]:
        return [*self.outcomes, *self.obstacles]


def survey(
    module: ModuleTests,
    names: Sequence[str],
    seconds: float,
    deadline: float,
    progress: Progress,
    confirms_all: bool = False,
) -> Survey:
    """A class runs only if it has no record, and for at most `seconds`.

    The build is asked about the failures that are doubtful, or with `confirms_all` about all.
    """
    found, limits = Survey({}, {}, [], set(), {}), Limits(UNLIMITED_TICKS, int(1000 * seconds), seconds)
    for done, name in enumerate(names):
        if module.disagrees(name):
            found.by_build.add(name)
        elif (record := module.records.get(name)) and record.outcomes is not None:
            found.outcomes[name] = record.outcomes
        else:
            progress("Running the tests", done, len(names))
            module.copy.scratch.ensure_checkpoint()
            if not (ran := module.run_unknown(name, ORIGINAL, limits, 0, deadline)).obstacle:
                found.outcomes[name] = ran.outcomes
                continue
            found.obstacles[name] = ran.obstacle
            found.denied.extend(ran.denied)
            if module.copy.build.tool and not ran.denied and ran.obstacle != UNFINISHED and ran.is_on_time:
                found.by_build.add(name)
    found.records.update({name: record for name in found.outcomes if (record := module.records.get(name))})
    doubtful = {
        name: outcomes
        for name, outcomes in found.outcomes.items()
        if module.is_doubtful(name, outcomes, trusts_others=not confirms_all)
    }
    if (seconds := min(BUILD_SECONDS, deadline - time.monotonic())) <= 0:
        found.obstacles.update(dict.fromkeys(found.by_build, OUT_OF_TIME))
    elif doubtful or found.by_build:
        progress(f"Running tests with {module.copy.build.tool}", 0, 0)
        module.copy.scratch.ensure_checkpoint()
        built = module.original_by_build([*doubtful, *found.by_build], seconds)
        module.compare_with_build({name: doubtful[name] for name in doubtful if name in built}, 0)
        found.by_build.update(filter(module.disagrees, doubtful))
        for name in found.by_build:
            found.outcomes.pop(name, None)
            found.obstacles.setdefault(name, "the build cannot run it")
            if name in built:
                found.outcomes[name] = built[name]
                del found.obstacles[name]
    return found


class Failing(NamedTuple):
    module: ModuleTests
    classes: dict[str, Outcomes]
    """The quickest first. One that does not finish has no outcomes."""
    by_build: set[str]
    """Those that only the build runs as it should."""


def failing_tests(modules: Sequence[ModuleTests], seconds: float, progress: Progress) -> Failing:
    """Returns those of the first module that has any, as the build would stop there too."""
    surveys = []
    for module in modules:
        found = survey(module, module.classes(), seconds, math.inf, progress, confirms_all=True)
        failing = {name: outcomes for name, outcomes in found.outcomes.items() if outcomes.failed}
        failing = failing or {name: Outcomes() for name, why in found.obstacles.items() if why == UNFINISHED}
        if failing:
            times = {name: found.records[name].ms if name in found.records else math.inf for name in failing}
            return Failing(
                module,
                {name: failing[name] for name in sorted(failing, key=times.__getitem__)},
                found.by_build,
            )
        surveys.append(found)
        module.close()
    refuse_denials([what for found in surveys for what in found.denied])
    for module in (one for one in modules if one.copy.build.tool):
        progress(f"Running tests with {module.copy.build.tool}", 0, 0)
        module.copy.scratch.ensure_checkpoint()
        ran = module.by_build([], BUILD_SECONDS)
        if failing := {name: outcomes for name, outcomes in ran.classes.items() if outcomes.failed}:
            return Failing(module, failing, set(failing))
    if error := next((module.copy.build.error for module in modules), ""):
        raise InputError(f"{modules[0].copy.build.tool} failed: {error}")
    count = sum(outcomes.count for found in surveys for outcomes in found.outcomes.values())
    raise InputError(
        f"no test fails (all {count:,} pass), so there is nothing to fix" if count else "no test was found"
    )
