"""Puts coverage probes into the files under repair, and scores their statements by what the tests reach."""

import math
from collections import Counter
from collections.abc import Sequence

from bugsieve.errors import FastPathError
from bugsieve.execution.built_copy import BuiltCopy
from bugsieve.execution.runner import ORIGINAL_LAYER, CaseResult
from bugsieve.execution.suite import Target
from bugsieve.java.jvm.probes import coverage_probe, in_order, loop_guards, probed_statements
from bugsieve.java.source import Method, Source
from bugsieve.workspace.edits import TextEdit, apply

_NAMED_BY_TEST = 5
"""So much more suspicious is a method that a failing test is named after."""
_LEAST_AGREEMENT = 0.25
"""Code in a static initializer, or behind a cache, is run by only the first test that depends on it."""

Span = tuple[int, int]


def _spans(target: Target) -> list[Span]:
    """Returns the statements and the methods that get a probe, outer before inner."""
    statements = (one for method in target.methods for one in probed_statements(method))
    spans = {(one.start_byte, one.end_byte) for one in statements}
    spans |= {(one.start, one.end) for one in target.methods if one.node.type == "method_declaration"}
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def _score(failed: int, passed: int, failing: int) -> float:
    """Ochiai's, lowered where some failing tests do not go, since one patch has to mend them all."""
    if not failed:
        return 0.0
    return failed / math.sqrt(failing * (failed + passed)) * max((failed / failing) ** 2, _LEAST_AGREEMENT)


def instrumented(source: Source, probes: Sequence[TextEdit] = ()) -> bytes:
    """Returns the file with the probes, and with a guard in every loop."""
    guards = [edit for method in source.methods if not method.broken for edit in loop_guards(method)]
    return apply(source.data, in_order([*guards, *probes]))


class Coverage:
    def __init__(self, copy: BuiltCopy, targets: Sequence[Target], needed: Target | None) -> None:
        """A file that cannot be compiled on its own is left out, unless it is `needed`."""
        self._probes: dict[Target, dict[Span, int]] = {}
        self.size = 1
        for target in targets:
            self._probes[target] = {span: number for number, span in enumerate(_spans(target), self.size)}
            self.size += len(self._probes[target])
        texts = {target: self._instrumented(target) for target in targets}
        while errors := copy.compile_layer(
            ORIGINAL_LAYER, {target.path: text for target, text in texts.items()}
        ):
            listed = list(texts)
            failed = {listed[error.source] for error in errors if error.source >= 0} or set(listed)
            if needed in failed or len(failed) == len(listed):
                first = next((error for error in errors if listed[error.source] is needed), errors[0])
                where = f"{listed[first.source].path.name}:{first.line}"
                raise FastPathError(
                    f"the original does not compile on this classpath: {where}: {first.message[:200]}"
                )
            texts = {target: text for target, text in texts.items() if target not in failed}
        self.targets = list(texts)

    def _instrumented(self, target: Target) -> bytes:
        bodies = {method.start: method.body.start_byte + 1 for method in target.methods}
        probes = self._probes[target].items()
        return instrumented(
            target.source, [coverage_probe(bodies.get(start, start), n) for (start, _), n in probes]
        )

    def entry_probe(self, method: Method) -> int | None:
        """Returns the probe that every call of the method passes. A constructor has none."""
        target = next(one for one in self.targets if method in one.methods)
        return self._probes[target].get((method.start, method.end))

    def score(self, failing: Sequence[CaseResult], passing: Sequence[CaseResult]) -> None:
        """Gives each target its statements' scores, and its lines in the stack traces."""
        failed, passed = (Counter(n for case in cases for n in case.reached) for cases in (failing, passing))
        names = " ".join(case.name.partition("#")[2].lower() for case in failing)
        for target in self.targets:
            target.coverage = [
                (*span, _score(failed[n], passed[n], len(failing)))
                for span, n in self._probes[target].items()
            ]
            for method in (one for one in target.methods if len(one.name) > 3 and one.name.lower() in names):
                target.methods[method] *= _NAMED_BY_TEST
            frames = (frame for case in failing for frame in case.frames)
            target.frames = [line for file, line in frames if file == target.path.name]
