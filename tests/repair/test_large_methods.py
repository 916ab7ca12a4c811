"""Methods far longer or deeper than people write still get their mutations, in bounded memory."""

import pytest

from bugsieve.java.features import describe
from bugsieve.repair.filters.validity import Validity
from bugsieve.repair.mutations.generate import mutations
from support import last_method


def test_a_fix_inside_deeply_nested_conditions_can_be_judged():
    method = last_method(f"int m(int n) {{ {'if (n > 1) { ' * 900} n++; {'} ' * 900} return n; }}")
    words = ["--" if word == "++" else word for word in method.words]
    assert Validity(method).flaw(method.data.replace(b"++", b"--"), words) == ""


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
