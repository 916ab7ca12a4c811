"""One version of a document, parsed, with its findings. Methods that have not changed keep theirs."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from lsprotocol import types

from bugsieve.java.source import Method, Source
from bugsieve.lsp.positions import Positions
from bugsieve.repair.outcomes import Fix, Outcome
from bugsieve.repair.repairer import Repairer

Key = tuple[bytes, int]
"""A method's text, and how many methods before it have the same."""


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


@dataclass
class Analysis:
    uri: str
    source: Source
    positions: Positions
    repairer: Repairer
    findings: dict[Method, Outcome] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return digest(self.source.data)

    @cached_property
    def keys(self) -> dict[Method, Key]:
        seen: Counter[bytes] = Counter()
        keys = {}
        for method in self.source.methods:
            keys[method] = method.data, seen[method.data]
            seen[method.data] += 1
        return keys

    @cached_property
    def _outermost(self) -> list[Method]:
        outermost: list[Method] = []
        for method in self.source.methods:
            if not outermost or method.start >= outermost[-1].end:
                outermost.append(method)
        return outermost

    @cached_property
    def _surroundings(self) -> list[bytes]:
        """All that a method can see of the others: the file without their bodies."""
        edges = [
            0,
            *(edge for m in self._outermost for edge in (m.body.start_byte, m.end)),
            len(self.source.data),
        ]
        return [self.source.data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def find(self, before: "Analysis | None", check_cancelled: Callable[[], None]) -> None:
        kept: dict[Method, Outcome] = {}
        if (
            before
            and before.findings
            and before.repairer is self.repairer
            and before._surroundings == self._surroundings
        ):
            pairs = zip(self._outermost, before._outermost, strict=True)
            kept = {new: before.findings[old] for new, old in pairs if new.data == old.data}
        findings = {}
        for method in self.source.methods:
            check_cancelled()
            findings[method] = kept.get(method) or self.repairer.findings(method)
        self.findings = findings

    def method_under(self, position: types.Position) -> Method | None:
        """The method that holds the position, or else its line."""
        offset = self.positions.offset(position)
        return self.source.method_at(offset) or self.source.method_on_line(position.line + 1)

    def findings_in(self, start: int, end: int) -> Iterator[tuple[Method, Fix]]:
        for method, outcome in self.findings.items():
            for fix in outcome.fixes:
                if method.start + fix.span[0] <= end and start <= method.start + fix.span[1]:
                    yield method, fix

    def diagnostic(self, method: Method, fix: Fix) -> types.Diagnostic:
        where = self.positions.range(method.start + fix.span[0], method.start + fix.span[1])
        return types.Diagnostic(
            where, fix.reason, types.DiagnosticSeverity.Warning, fix.rule, source="bugsieve"
        )
