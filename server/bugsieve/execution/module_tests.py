"""The test classes of one module: which can reach a change, and how each ends."""

import os
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha1
from pathlib import Path
from typing import NamedTuple

from bugsieve.errors import ConfinementError
from bugsieve.execution.build_tests import BuildRun, run_by_build
from bugsieve.execution.builds.model import TestTask
from bugsieve.execution.builds.patterns import class_filter
from bugsieve.execution.builds.slots import project_cache
from bugsieve.execution.built_copy import BuiltCopy
from bugsieve.execution.class_graph import ClassGraph
from bugsieve.execution.classpath import class_bytes, classes_in
from bugsieve.execution.frameworks import lacking_framework
from bugsieve.execution.outcomes import Outcomes, outcomes_of
from bugsieve.execution.records import Record, Records, top_level
from bugsieve.execution.runner import Limits, Runner, RunResult
from bugsieve.java.jvm.process import UNFINISHED, EndedError

OUT_OF_TIME = "the budget ran out"
NO_FRAMEWORK = "its test framework is not available"
_NO_RUN = RunResult([], [], frozenset())


class ClassRun(NamedTuple):
    run: RunResult = _NO_RUN
    denied: Sequence[str] = ()
    obstacle: str = ""
    """Why it has no result."""
    needs_own_jvm: bool = False

    @property
    def outcomes(self) -> Outcomes:
        return outcomes_of(self.run.cases)

    @property
    def is_on_time(self) -> bool:
        return self.obstacle != OUT_OF_TIME

    @property
    def failures(self) -> int:
        return sum(bool(case.failure) for case in self.run.cases)


class ModuleTests:
    def __init__(self, copy: BuiltCopy, task: TestTask) -> None:
        self.copy, self.task, self._own = copy, task, copy.own_entries(task)
        self.runner = Runner(task, self._own, copy.layers, copy.compiler, copy.scratch)
        self.accepts = class_filter(task.includes, task.excludes)
        siblings = [one for one in copy.build.tasks if one.module == task.module]
        self.key = f"{os.path.relpath(task.module, copy.scratch.copy)} {siblings.index(task)}"
        """It stays the same from build to build."""
        key = sha1(copy.digest + os.fsencode(self.key)).hexdigest()
        path = project_cache(copy.scratch.root) / f"tests-{key}" if copy.digest else None
        self.records = Records(path, self._own)
        self._built: dict[str, Outcomes] = {}

    @cached_property
    def _graph(self) -> ClassGraph:
        return ClassGraph(self.task.classpath)

    def has_class(self, name: str) -> bool:
        return class_bytes(self.task.class_folders, name) is not None

    def classes(self, changed: Collection[str] | None = None) -> list[str]:
        """Returns the test classes that may reach these top-level classes, or all, the quickest first."""
        listed = (name for folder in self.task.class_folders for name, _ in classes_in(folder))
        known = {name: self.records.get(name) for name in sorted(set(filter(self.accepts, listed)))}
        unknown = {name for name, record in known.items() if record is None}
        tests = (
            self._graph.tests_reaching(top_level(unknown) if changed is None else changed) if unknown else []
        )
        for name in unknown.difference(tests):
            is_test = self._graph.is_test(name)
            used = self._graph.closure(name) if is_test else self._graph.lineage(name)
            self.records.put(name, Record(top_level(used), is_test=is_test))
        recorded = [
            (record.ms, name)
            for name, record in known.items()
            if record and record.is_test
            if changed is None or not record.loaded.isdisjoint(changed) or self.disagrees(name)
        ]
        return [*(name for _, name in sorted(recorded)), *(name for name in tests if name in unknown)]

    def _run_once(self, name: str, chosen: int, limits: Limits, probes: int, alone: bool) -> ClassRun:
        try:
            run, obstacle = self.runner.run([name], limits, chosen, probes=probes, alone=alone), ""
        except EndedError as error:
            run, obstacle = _NO_RUN, str(error)
        denied = self.copy.scratch.denied()
        self.copy.scratch.restore()
        return ClassRun(run, denied, obstacle, alone)

    def run(self, name: str, chosen: int, limits: Limits, probes: int, alone: bool = False) -> ClassRun:
        """Runs a class as it is. A probe count of 0 also spares the list of loaded classes."""
        ran = self._run_once(name, chosen, limits, probes, alone)
        if not (ran.run.cases or ran.obstacle):
            types = frozenset().union(*(one.types for one in self._graph.lineage(name).values()))
            if lacking_framework(types, self.runner.frameworks) and not self.copy.build.tool:
                return ran._replace(obstacle=NO_FRAMEWORK)
        return ran

    def run_unknown(self, name: str, chosen: int, limits: Limits, probes: int, deadline: float) -> ClassRun:
        """Runs a class whose outcome is not known, and records it. The layers must not change behaviour.

        What fails runs again in a JVM of its own, since an earlier class may have left something behind.
        """

        def attempt(alone: bool) -> ClassRun:
            seconds = min(limits.seconds, deadline - time.monotonic())
            ran = self.run(name, chosen, limits._replace(seconds=seconds), max(probes, 1), alone)
            is_late = ran.obstacle == UNFINISHED and time.monotonic() >= deadline
            return ran._replace(obstacle=OUT_OF_TIME) if is_late else ran

        if time.monotonic() >= deadline:
            return ClassRun(obstacle=OUT_OF_TIME)
        was_new, known = not self.runner.has_run, self.records.get(name)
        ran = attempt(bool(known and known.needs_own_jvm))
        is_as_known = known and known.outcomes and known.outcomes.failed.keys() == ran.outcomes.failed.keys()
        is_suspect = ran.failures and (not was_new or ran.outcomes.may_be_environmental)
        if is_suspect and not (is_as_known or ran.denied or ran.needs_own_jvm):
            again = attempt(True)
            ran = again if not again.obstacle and again.failures < ran.failures else ran
        if ran.denied and ran.failures:
            return ran._replace(obstacle=f"it needs {ran.denied[0]}")
        if not (ran.obstacle or UNFINISHED in ran.outcomes.failing.values()):  # it may only have been slow
            self.record(name, ran)
        return ran

    def record(self, name: str, ran: ClassRun) -> None:
        loaded = top_level(one for one in (name, *ran.run.loaded) if not one.startswith("bugsieve."))
        ms = sum(case.ms for case in ran.run.cases)
        record = Record(
            loaded, ran.outcomes, ms=ms, needs_own_jvm=ran.needs_own_jvm, is_denied=bool(ran.denied)
        )
        self.records.put(name, record)

    def disagrees(self, name: str) -> bool:
        """Returns True if the class is known to end differently in the build."""
        return not self.records.agreements.get(name, True)

    def is_doubtful(self, name: str, outcomes: Outcomes, trusts_others: bool = True) -> bool:
        """Returns True if the build should be asked whether these failures are real.

        With `trusts_others`, it is enough that the build has agreed on other classes of the module.
        """
        agreements = self.records.agreements
        is_endless = UNFINISHED in outcomes.failing.values()  # nothing would stop it in the build
        if not (self.copy.build.tool and outcomes.failed) or name in agreements or is_endless:
            return False
        return outcomes.may_be_environmental or not (
            trusts_others and agreements and all(agreements.values())
        )

    def by_build(
        self, names: Sequence[str], seconds: float, files: Mapping[Path, bytes] | None = None
    ) -> BuildRun:
        """Has the build run the classes, or all, with these files in place of the copy's."""
        scratch = self.copy.scratch
        for path, data in (files or {}).items():
            scratch.write(path, data)
        try:
            return run_by_build(self.copy.build, self.task, names, scratch, seconds)
        finally:
            scratch.restore()

    def original_by_build(self, names: Collection[str], seconds: float) -> dict[str, Outcomes]:
        """Returns how the classes end in the build, as far as it can run them."""
        if missing := sorted(set(names) - self._built.keys()):
            with suppress(ConfinementError):  # this system cannot confine a command
                ran = self.by_build(missing, seconds)
                if not ran.error:
                    self._built |= {
                        name: ran.classes.get(name.partition("$")[0], Outcomes()) for name in missing
                    }
        return {name: self._built[name] for name in names if name in self._built}

    def compare_with_build(self, fast: Mapping[str, Outcomes], seconds: float) -> None:
        """Notes for each class whether the build finds the same failures."""
        for name, built in self.original_by_build(fast, seconds).items():
            self.records.note_agreement(name, built.has_failures_of(fast[name]))

    def close(self) -> None:
        self.runner.close()
        self.records.save()
