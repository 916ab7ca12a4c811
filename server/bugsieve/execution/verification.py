"""Judges a change by the tests that can reach it, before and after."""

import time
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from bugsieve.cancelling import Progress
from bugsieve.errors import ConfinementError, InputError
from bugsieve.execution.baseline import ENDLESS_MS, NamedTests, named_tests
from bugsieve.execution.builds.inputs import is_document
from bugsieve.execution.builds.layout import scope_of, with_dependents, with_submodules
from bugsieve.execution.changed_lines import ChangedLines
from bugsieve.execution.discovery import Survey, survey
from bugsieve.execution.module_tests import OUT_OF_TIME, ClassRun, ModuleTests
from bugsieve.execution.outcomes import Outcomes, difference
from bugsieve.execution.project_tests import ProjectTests, TestOptions, open_tests
from bugsieve.execution.recompiling import NotCompiledError, Plan, plan_for
from bugsieve.execution.runner import AS_COMPILED, CANDIDATE_LAYER, UNLIMITED_TICKS, Limits
from bugsieve.execution.scratch import Scratch, scratch_copy
from bugsieve.execution.subjects import Subjects
from bugsieve.java.jvm.process import UNFINISHED, EndedError, helper_classes
from bugsieve.java.projects import class_name, top_level_classes
from bugsieve.java.source import Source
from bugsieve.java.test_code import is_test_code
from bugsieve.workspace.changes import Changes
from bugsieve.workspace.state import Workspace

_CLASS_SECONDS, _SLOWDOWN, _SPARE_SECONDS = 600.0, 10, 20.0


@dataclass
class Verification:
    """Tests are named `package.Class#method`, each with the message of its failure."""

    error: str = ""
    """Why it does not compile."""
    mended: list[str] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)
    failing: dict[str, str] = field(default_factory=dict)
    """Those that failed before too."""
    ran: int = 0
    not_run: dict[str, str] = field(default_factory=dict)
    """The classes or modules that may reach the change, each with the reason."""
    unreached: list[tuple[Path, int]] = field(default_factory=list)
    unmended: list[str] = field(default_factory=list)
    """Of the tests that the user named, those that do not pass."""
    notes: list[str] = field(default_factory=list)

    def add(self, before: Outcomes, after: Outcomes, is_edited: bool) -> None:
        """A test that is gone is broken, unless the change has edited its class."""
        found = difference(before, after)
        self.mended += found.mended
        self.broken |= found.broken | ({} if is_edited else dict.fromkeys(found.gone, "it no longer runs"))
        self.failing |= found.failing
        self.ran += after.count
        if is_edited and (
            gone := [*found.gone, *(before.failing.keys() - after.failing.keys() - {*found.mended})]
        ):
            self.notes.append(f"the change removes or disables {', '.join(sorted(gone))}")

    def require(self, named: NamedTests, passed: Collection[str]) -> None:
        """Notes which of the named tests fail or did not run."""
        own = tuple(f"{name}{mark}" for name in named.classes for mark in "#$")
        failed = [
            name for name in (*self.failing, *self.broken) if name.startswith(own) and named.is_to_mend(name)
        ]
        self.unmended += [
            *failed,
            *(name for name in named.methods if name not in passed and name not in failed),
        ]


class _Verifier:
    def __init__(
        self,
        project: ProjectTests,
        changes: Changes,
        named: NamedTests,
        options: TestOptions,
        progress: Progress,
    ) -> None:
        self._project, self._copy, self._changes, self._named = project, project.copy, changes, named
        self._options, self._progress = options, progress
        self._deadline = time.monotonic() + options.budget
        self.result, self._reached, self._passed = Verification(), set[int](), set[str]()

    def _text(self, path: Path, saved: bytes | None) -> bytes:
        return self._copy.workspace.decoded(path, saved or b"").data

    def _classes_of(self, paths: Collection[Path]) -> set[str]:
        """Returns those that the files declare, before or after the change."""
        inside = self._copy.scratch.inside
        versions = (
            (path, data)
            for path in paths
            if path.suffix == ".java"
            for data in self._changes.get(path) or [inside(path).read_bytes()]
        )
        return {name for path, data in versions for name in top_level_classes(Source(self._text(path, data)))}

    def _selected(self, plan: Plan) -> dict[ModuleTests, list[str]]:
        changed = None if plan.reaches_all or self._options.failing else self._classes_of(plan.sources)
        using = self._project.using(plan.sources) if plan.is_java_only else self._project.all()
        return {
            module: list(dict.fromkeys([*own, *(module.classes(changed) if module in using else ())]))
            for module in self._project.all()
            if (own := list(filter(module.has_class, self._named.classes))) or module in using
        }

    def _run_after(self, module: ModuleTests, name: str, before: Survey, probes: int) -> ClassRun:
        """What breaks runs again in a JVM of its own, so that no flaky test or leftover state is blamed."""
        old, record = before.outcomes.get(name), before.records.get(name)
        seconds = _SPARE_SECONDS + _SLOWDOWN * record.ms / 1000 if record else _CLASS_SECONDS
        ms = max(ENDLESS_MS, _SLOWDOWN * record.ms) if record else int(1000 * seconds)
        ran = ClassRun(obstacle=OUT_OF_TIME)
        for alone in (bool(record and record.needs_own_jvm), True):
            if (left := self._deadline - time.monotonic()) <= 0:
                break
            was_new = not module.runner.has_run
            ran = module.run(
                name, AS_COMPILED, Limits(UNLIMITED_TICKS, ms, min(seconds, left)), probes, alone
            )
            self._reached |= ran.run.reached
            if ran.obstacle == UNFINISHED and left < seconds:
                return ClassRun(obstacle=OUT_OF_TIME)
            is_sure = (
                alone or ran.obstacle == UNFINISHED or (was_new and not ran.outcomes.may_be_environmental)
            )
            if is_sure or not (ran.obstacle or difference(old or Outcomes(), ran.outcomes).broken):
                break
        return ran

    def _add(self, name: str, before: Outcomes | None, after: Outcomes, edited: Collection[str]) -> None:
        self.result.add(before or Outcomes(), after, name.partition("$")[0] in edited)
        self._passed.update(after.passed)

    def _judge_by_build(
        self, module: ModuleTests, names: list[str], before: Survey, edited: Collection[str]
    ) -> None:
        if time.monotonic() >= self._deadline:
            self.result.not_run |= dict.fromkeys(names, OUT_OF_TIME)
            return
        self._progress(f"Running tests with {self._copy.build.tool}", 0, 0)
        try:
            ran = module.by_build(names, self._deadline - time.monotonic())
        except ConfinementError as error:
            self.result.not_run |= dict.fromkeys(names, str(error))
            return
        for name in names:
            if ran.error:
                self.result.not_run[name] = ran.error
            else:
                self._add(
                    name,
                    before.outcomes.get(name),
                    ran.classes.get(name.partition("$")[0], Outcomes()),
                    edited,
                )
        self.result.notes.append(f"{self._copy.build.tool} ran what the fast path cannot: {', '.join(names)}")

    def _judge_module(self, module: ModuleTests, names: list[str], before: Survey, probes: int) -> bool:
        """Returns True if every class ran with probes."""
        edited, by_build = self._classes_of(self._changes), []
        for done, name in enumerate(names):
            self._progress("Running the tests on the change", done, len(names))
            old = before.outcomes.get(name)
            if not module.has_class(name):
                self._add(name, old, Outcomes(), edited)
            elif name in before.obstacles and before.obstacles[name] != UNFINISHED:
                self.result.not_run[name] = before.obstacles[name]
            elif name in before.by_build:
                by_build.append(name)
            elif (ran := self._run_after(module, name, before, probes)).obstacle and (
                old is None or not ran.is_on_time
            ):
                self.result.not_run[name] = ran.obstacle
            elif ran.obstacle or (
                ran.denied and not (name in before.records and before.records[name].is_denied)
            ):
                self.result.broken[f"{name}#"] = ran.obstacle or f"it tries to touch {ran.denied[0]}"
            elif old is None and module.is_doubtful(name, ran.outcomes):
                by_build.append(name)
            else:
                was_endless = (
                    Outcomes({}, {name: (f"{name}#", UNFINISHED)}) if name in before.obstacles else None
                )
                self._add(name, old or was_endless, ran.outcomes, edited)
                module.record(name, ran)
        if by_build:
            self._judge_by_build(module, by_build, before, edited)
        return not by_build

    def _probe_changes(self) -> ChangedLines:
        texts = {
            path: (self._text(path, change.before), self._text(path, change.after))
            for path, change in self._changes.items()
            if path.suffix == ".java" and change.after is not None and "-" not in path.stem
            if self._copy.build.compilation_of(self._copy.scratch.inside(path))
        }
        root = self._options.root
        lines = ChangedLines(
            {p: pair for p, pair in texts.items() if not is_test_code(p, Source(pair[1]), root)}
        )
        if not self._copy.compile_layer(CANDIDATE_LAYER, lines.texts):
            return lines
        self._copy.compile_layer(CANDIDATE_LAYER, {})
        self.result.notes.append("the changed files cannot take probes, so unreached lines are not known")
        return ChangedLines({})

    def run(self) -> Verification:
        plan, empty = (
            plan_for(self._changes, self._copy.build, self._copy.scratch),
            Survey({}, {}, [], set(), {}),
        )
        before = {
            module.key: survey(module, names, _CLASS_SECONDS, self._deadline, self._progress)
            for module, names in self._selected(plan).items()
        }
        self._project.close()
        self._progress("Compiling the change", 0, 0)
        try:
            self._copy.update(self._changes, plan, self._progress)
        except NotCompiledError as error:
            return Verification(error=str(error))
        if not (plan.is_java_only or self._copy.build.tool):
            self.result.not_run["the tests that read its other files"] = (
                "only a build could bring those up to date"
            )
        selected = self._selected(plan)
        selected |= {
            module: [] for module in self._project.all() if module.key in before and module not in selected
        }
        for module in list(selected)[:1]:
            module.runner.start()
        lines, is_probed = self._probe_changes(), True
        for module, names in selected.items():
            old = before.get(module.key, empty)
            is_probed &= self._judge_module(
                module, list(dict.fromkeys([*names, *old.names])), old, lines.size
            )
            module.close()
        if self._copy.build.error:
            self.result.not_run["the modules that cannot be built"] = self._copy.build.error
        if is_probed and not self.result.not_run:
            self.result.unreached = lines.unreached(self._reached)
        self.result.require(self._named, self._passed)
        if self._options.failing:
            self.result.unmended = list(self.result.failing)
        return self.result


def _open(
    options: TestOptions, paths: list[Path], scratch: Scratch, workspace: Workspace, progress: Progress
) -> ProjectTests:
    root, files = options.root, scratch.java_files
    if scope := scope_of(paths, root) or scope_of([options.here], root):
        scope = (
            with_dependents(with_submodules(scope, files, root), files, root) if options.uses_build else scope
        )
    return open_tests(options, scope, paths, scratch, workspace, progress)


def _resolve(name: str, subjects: Subjects, changes: Changes) -> tuple[str, Path | None]:
    """Returns a test's full name and its file, which the change may add."""
    holder, mark, method = name.partition("#")
    for path, (before, after) in changes.items():
        if before is None and path.name == f"{holder.rpartition('.')[2]}.java":
            return class_name(path, Source(after or b"")) + mark + method, path
    full, file = subjects.resolve(name)
    return full, file.path if file else None


def verify_by_tests(
    options: TestOptions, changes: Changes, workspace: Workspace, progress: Progress
) -> Verification:
    """The user's files may be in either state. The copy starts from the one before."""
    helper_classes()
    root = options.root
    paths = [path for path in changes if not is_document(path.relative_to(root).as_posix())]
    if not (paths or options.junit or options.failing):
        return Verification()
    progress("Copying the project", 0, 0)
    files: Mapping[Path, bytes | None] = workspace.unsaved() | {
        path: one.before for path, one in changes.items()
    }
    with scratch_copy(root, files, options.is_confined, not options.uses_build) as scratch:
        subjects = Subjects(root, [*scratch.java_files], workspace, options.here)
        resolved = dict(_resolve(name, subjects, changes) for name in options.junit)
        tests = [path for path in resolved.values() if path]
        named = named_tests(resolved)
        try:
            with closing(_open(options, [*paths, *tests], scratch, workspace, progress)) as project:
                result = _Verifier(project, changes, named, options, progress).run()
                if not result.error:
                    for name in named.classes:
                        if not any(module.has_class(name) for module in project.all()):
                            raise InputError(f"no test was found: {name} is not on the classpath")
                return result
        except EndedError as error:
            raise InputError(f"the JVM failed: {error}") from None
