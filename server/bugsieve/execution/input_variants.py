"""Runs the named tests with one literal changed at a time, to see whether two patches behave alike."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.execution.baseline import Baseline
from bugsieve.execution.module_tests import ModuleTests
from bugsieve.execution.runner import VARIANTS_LAYER, CaseResult, without_hashes
from bugsieve.execution.suite import Behaviour
from bugsieve.java.jvm.process import EndedError
from bugsieve.java.loading import JavaFile
from bugsieve.java.parser import child, find, parts
from bugsieve.java.test_code import test_name
from bugsieve.workspace.edits import TextEdit, apply

_MOST_VARIANTS, _MS_A_PATCH, _MS_A_RUN = 60, 1500, 5
_LITERALS = ("decimal_integer_literal", "decimal_floating_point_literal", "string_literal", "true", "false")
_PLAIN_STRING = re.compile(r'"([^"\\]*)"')


class _Site(NamedTuple):
    file: JavaFile
    node: Node
    values: list[str]
    case_id: str


def _other_values(literal: str, vary_strings: bool) -> list[str]:
    """Returns values near the literal, and of its type."""
    if whole := re.fullmatch(r"(\d{1,9})([lL]?)", literal):
        number = int(whole[1])
        return [
            f"{near}{whole[2]}"
            for near in {number + 1, max(number - 1, 0), number // 2, 2 * number + 3} - {number}
        ]
    if decimal := re.fullmatch(r"(\d*\.\d+)([fFdD]?)", literal):
        return [f"{near}{decimal[2]}" for near in (float(decimal[1]) + 0.25, float(decimal[1]) * 3 + 1)]
    if vary_strings and (text := _PLAIN_STRING.fullmatch(literal)):
        near = (text[1][:-1], text[1][1:], f"{text[1]}a", f" {text[1]}", text[1].swapcase(), text[1][::-1])
        return [f'"{one}"' for one in dict.fromkeys(near) if one != text[1]]
    return {"true": ["false"], "false": ["true"]}.get(literal, [])


def _inputs(file: JavaFile, body: Node) -> Iterator[Node]:
    """Yields the literals of a test, but not the expected value or the message of an assertion."""
    calls = (
        one
        for one in find(body, "method_invocation")
        if file.source.text(child(one, "name")).startswith("assert")
    )
    expected = {first for call in calls for first in parts(child(call, "arguments"))[:1]}
    yield from (node for node in find(body, *_LITERALS) if node not in expected)


class InputVariants:
    def __init__(
        self, module: ModuleTests, baseline: Baseline, tests: Sequence[JavaFile], vary_strings: bool
    ) -> None:
        """A string may be a path, so strings are varied only where the tests are confined."""
        self._module, self._baseline, self._tests, self._vary_strings = module, baseline, tests, vary_strings
        self.probe: int | None = None
        """Of the passing tests, those that reach this probe lend their literals."""

    def _sites_of(self, case: CaseResult) -> Iterator[_Site]:
        for file, method in ((test, one) for test in self._tests for one in test.source.methods):
            if case.name.endswith(f"#{method.name}") and test_name(file.path, method) == case.name:
                for node in _inputs(file, method.body):
                    if values := _other_values(file.source.text(node), self._vary_strings):
                        yield _Site(file, node, sorted(values), case.id)

    def _affordable_sites(self) -> list[_Site]:
        reaching = (case for case in self._baseline.passing if self.probe in case.reached)
        sites: dict[Node, _Site] = {}
        count = ms = 0
        for case, site in (
            (c, one) for c in (*self._baseline.failing, *reaching) for one in self._sites_of(c)
        ):
            count, ms = count + len(site.values), ms + len(site.values) * (case.ms + _MS_A_RUN)
            if sites and (count > _MOST_VARIANTS or ms > _MS_A_PATCH):
                break
            sites.setdefault(site.node, site)
        return list(sites.values())

    @cached_property
    def _variants(self) -> list[str]:
        """The test that each variant changes, once the tests are compiled with a switch for each."""
        sites = self._affordable_sites()
        while sites:
            cases: list[str] = []
            edits: dict[JavaFile, list[TextEdit]] = {}
            for file, node, values, case_id in sites:
                numbered = enumerate(values, len(cases) + 1)
                switch = "".join(f"bugsieve.Probe.variant == {n} ? {value} : " for n, value in numbered)
                cases += [case_id] * len(values)
                text = f"({switch}{file.source.text(node)})".encode()
                edits.setdefault(file, []).append(TextEdit(node.start_byte, node.end_byte, text))
            texts = {file.path: apply(file.source.data, sorted(own)) for file, own in edits.items()}
            if not (errors := self._module.copy.compile_layer(VARIANTS_LAYER, texts)):
                return cases
            lines = {error.line for error in errors}  # where only a constant may stand
            kept = [site for site in sites if site.node.start_point.row + 1 not in lines]
            sites = kept if len(kept) < len(sites) else []
        return []

    @property
    def are_available(self) -> bool:
        return bool(self._variants)

    def behaviour(self, chosen: int) -> Behaviour | None:
        """Returns how the tests end in each variant.

        It returns None if no variant makes a test fail, since such variants show nothing.
        """
        endings = []
        for number, case_id in enumerate(self._variants, 1):
            ending = "ends the JVM"
            with suppress(EndedError):
                run = self._module.runner.run(
                    self._baseline.classes, self._baseline.limits, chosen, ids=[case_id], variant=number
                )
                ending = without_hashes("".join(case.failure for case in run.cases))
            endings.append(ending)
            self._module.copy.scratch.restore()
        self._module.copy.scratch.denied()
        return tuple(endings) if any(endings) else None
