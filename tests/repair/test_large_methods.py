"""Methods far longer or deeper than people write still get their mutations, in bounded memory."""

import pytest

from bugsieve.java.features import describe
from bugsieve.repair.mutations.generate import mutations
from support import last_method


@pytest.mark.parametrize(
    "body",
    [
        "return " + " + ".join(["s"] * 1200) + ";",
        "return " + "(" * 1950 + "n" + ")" * 1950 + ";",
        "return s" + ".trim()" * 1000 + ";",
        "if (s == null) { n++; } else " * 1000 + "{ n--; } return n;",
    ],
    ids=["concatenation", "parentheses", "calls", "else-if"],
)
def test_a_long_chain_gets_mutations_of_bounded_size(body):
    method = last_method(f"Object m(int n, String s) {{ {body} }}")
    found = mutations(method, describe(method), range(len(method.words) // 2, len(method.words)))
    assert found
    assert sum(len(hunk.words) for _, hunks in found for hunk in hunks) < 3_000_000
