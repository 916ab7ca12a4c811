"""What every fix leaves alone."""

import re
from random import Random

from bugsieve.java.diff import patch
from bugsieve.java.edits import text_edits
from bugsieve.java.source import Source
from bugsieve.repair.learner import Context
from bugsieve.repair.learners.mutate import MutateLearner
from bugsieve.workspace.edits import apply
from support import EXAMPLE


def test_no_fix_changes_a_byte_outside_its_own_tokens():
    dice = Random(0)
    for path in sorted(EXAMPLE.rglob("*.java")):
        noisy = re.sub(
            rb"(?<=[;({,]) ?(?!['\"])",
            lambda _: dice.choice([b"", b" ", b"\t", b" /* \xe9 */ "]),
            re.sub(rb'"[^"]*"', b"null", path.read_bytes()),
        )
        for method in Source(noisy.replace(b"\n", dice.choice([b"\n", b"\r\n"]))).methods:
            found, tokens = MutateLearner().propose(Context(method)), method.tokens
            for hunks in (one.hunks for one in dice.sample(found, min(len(found), 150))):
                fixed = apply(method.data, text_edits(method, hunks))
                first, last = hunks[0].start, hunks[-1].end
                assert fixed.startswith(
                    method.source.data[method.start : tokens[first - 1].end] if first else b""
                )
                assert fixed.endswith(method.source.data[tokens[last].start : method.end])
                assert fixed.count(b"\xe9") == method.data.count(b"\xe9")
                assert re.sub(rb"/\*.*?\*/|//.*|\s", b"", fixed).decode() == "".join(
                    patch(method.words, hunks)
                )
