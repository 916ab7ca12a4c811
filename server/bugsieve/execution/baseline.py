"""Runs JUnit on the original, to learn which tests fail, whether steadily, and what they cover."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.execution.runner import Limits, Runner, Test
from bugsieve.execution.suite import Target
from bugsieve.java.edits import apply
from bugsieve.java.jvm.probes import in_order, probed_statements, reach, ticks
from bugsieve.java.jvm.process import UNFINISHED, EndedError
from bugsieve.workspace.decoding import to_text

_ENDLESS_MS = 5000
"""A test of the original that loops for so long in the files under repair counts as failing."""
_FEWEST_TICKS, _FEWEST_MS, _FEWEST_SECONDS = 2_000_000, 300, 3.0
_RUNS = 4
_NAMED = 5
"""So much more suspicious is a method that a failing test is named after."""
_LINKAGE = ("java.lang.NoClassDefFoundError", "java.lang.UnsupportedClassVersionError")


class Baseline(NamedTuple):
    targets: list[Target]
    failing: list[Test]
    """Those that a fix must mend."""
    passing: list[Test]
    limits: Limits


def _spans(target: Target) -> list[tuple[int, int]]:
    listed = {
        (one.start_byte, one.end_byte) for method in target.methods for one in probed_statements(method)
    }
    listed |= {
        (method.start, method.end) for method in target.methods if method.node.type == "method_declaration"
    }
    return sorted(listed, key=lambda span: (span[0], -span[1]))


def _instrumented(target: Target, first: int | None) -> str:
    """With probes numbered from `first`, or with none."""
    edits = [edit for method in target.source.methods if not method.broken for edit in ticks(method)]
    bodies = {method.start: method.body.start_byte + 1 for method in target.methods}
    if first is not None:
        edits += [
            reach(bodies.get(start, start), number) for number, (start, _) in enumerate(_spans(target), first)
        ]
    return to_text(apply(target.source.data, in_order(edits)))


class _Probing:
    def __init__(self, runner: Runner, targets: Sequence[Target], needed: Target | None) -> None:
        """A file that cannot be compiled on its own is left out, unless it is `needed`."""
        self.targets = list(targets)
        while True:
            self.firsts = [0]
            for target in self.targets:
                self.firsts.append(self.firsts[-1] + len(_spans(target)))
            pairs = zip(self.targets, self.firsts, strict=False)
            if not (errors := runner.compile({str(t.path): _instrumented(t, first) for t, first in pairs})):
                return
            failed = {self.targets[error.source] for error in errors if error.source >= 0} or set(
                self.targets
            )
            if needed in failed or len(failed) == len(self.targets):
                first = next((e for e in errors if self.targets[e.source] is needed), errors[0])
                where = f"{self.targets[first.source].path.name}:{first.line}"
                raise InputError(
                    f"the original does not compile on this classpath: {where}: {first.message[:200]}"
                )
            self.targets = [target for target in self.targets if target not in failed]

    def mark(self, failing: Sequence[Test], passing: Sequence[Test]) -> None:
        """By Ochiai's measure."""
        failed, passed = (
            Counter(place for test in tests for place in test.reached) for tests in (failing, passing)
        )
        for target, first in zip(self.targets, self.firsts, strict=False):
            target.coverage = [
                (*span, failed[n] and failed[n] / (len(failing) * (failed[n] + passed[n])) ** 0.5)
                for n, span in enumerate(_spans(target), first)
            ]
            names = " ".join(test.name.partition("#")[2].lower() for test in failing)
            for method in (one for one in target.methods if len(one.name) > 3 and one.name.lower() in names):
                target.methods[method] *= _NAMED
            target.frames = [
                line for test in failing for file, line in test.frames if file == target.path.name
            ]


def _limits(tests: Sequence[Test]) -> Limits:
    slowest = max(10 * max(test.ms for test in tests), _FEWEST_MS)
    whole = _FEWEST_SECONDS + (slowest + 5 * sum(test.ms for test in tests)) / 1000
    return Limits(max(100 * max(test.ticks for test in tests), _FEWEST_TICKS), slowest, whole)


def _goal(tests: Sequence[Test], methods: Sequence[str]) -> list[Test]:
    """The failing tests, of those methods if any are named."""
    chosen = [t for t in tests if not methods or t.name.partition("[")[0] in methods or t.name.endswith("#")]
    if not chosen:
        raise InputError(f"no test was found{f' named {methods[0]}' if methods else ''}")
    if not (failing := [test for test in chosen if test.failure]):
        count = f"all {len(chosen):,} pass" if chosen[1:] else "it passes"
        raise InputError(f"no test fails ({count}), so there is nothing to fix")
    if all(
        test.failure.startswith(_LINKAGE) or test.name.endswith("#initializationError") for test in failing
    ):
        raise InputError(f"the tests cannot run on this classpath: {failing[0].failure}")
    return failing


def take_baseline(
    runner: Runner,
    targets: list[Target],
    methods: Sequence[str],
    more: Callable[[Sequence[str], Sequence[Test]], list[Target]] | None,
    seconds: float,
) -> Baseline:
    """`more` gives the other files to search, from the classes that the failing tests use."""
    patient = Limits(1 << 62, _ENDLESS_MS, seconds)
    try:
        probing = _Probing(runner, targets, None if more else targets[0])
        first = runner.run(patient, places=probing.firsts[-1] + 1)
        ids, limits = [test.id for test in _goal(first, methods)], _limits(first)._replace(seconds=seconds)
        if more:
            runner.run(limits, ids, places=1)
            probing = _Probing(runner, probing.targets + more(runner.used, _goal(first, methods)), None)
            limits = limits._replace(ticks=patient.ticks)  # the new files' loops were not counted
        places = probing.firsts[-1] + 1
        alone = {test.id: test for test in runner.run(limits, ids, places=places)}
        runs = [first, runner.run(limits, places=places)]
        while len(runs) < _RUNS and sum(test.ms for test in runs[-1]) < 1000:
            runs.append(runner.run(_limits(runs[-1])._replace(seconds=seconds), places=places))
    except EndedError as error:
        remedy = f" within the budget of {seconds:g} s" * (str(error) == UNFINISHED)
        raise InputError(f"the tests cannot run on the original: {error}{remedy}") from None
    outcomes = {(test.id, test.name, not test.failure) for run in runs for test in run}
    if unsteady := [
        name for identity, name, passed in outcomes if passed and (identity, name, False) in outcomes
    ]:
        raise InputError(f"the tests are flaky: {min(unsteady)} both passes and fails on the original")
    failing = [t._replace(reached=t.reached | alone.get(t.id, t).reached) for t in _goal(runs[1], methods)]
    passing = [test for test in runs[1] if not test.failure]
    probing.mark(failing, passing)
    runner.keep({str(target.path): _instrumented(target, None) for target in probing.targets})
    return Baseline(probing.targets, sorted(failing, key=lambda test: test.ms), passing, _limits(runs[-1]))
