"""Each bug is written `«wrong→right»`."""

import re
from itertools import pairwise

import pytest

from bugsieve.java.diff import patch
from bugsieve.java.source import Source
from bugsieve.repair.candidates import hint_of
from bugsieve.repair.learner import Context
from bugsieve.repair.learners.mutate import MutateLearner
from support import EXAMPLE, last_method

IN_REACH = [
    "boolean m(int a, int b) { return a «<→>=» b; }",
    "int m(int a, int b) { return «a + b→(a + b)» / 2; }",
    "double m(int a, int b) { return «→(double) »a / b; }",
    "int m(int[] a) { return a[«0→a.length - 1»]; }",
    "int m(int n) { return n % «10→100»; }",
    "int low; int m(int high) { return «high→low»; }",
    "int m(int a, int b) { return Math.«min→max»(a, b); }",
    "boolean m(String s) { return s.«startsWith→endsWith»(t); }",
    "void m(int from, int to) { copy(«to, from→from, to»); }",
    "void m(String text, Exception cause) { throw new Error(text«→, cause»); }",
    "boolean m(String s, String t) { return «s == t→s.equals(t)»; }",
    "String m(String s) { return s«→.trim()»; }",
    "boolean m(String s) { return «→s != null && »s.isEmpty(); }",
    "boolean m(int a, boolean on) { return a > 0« && on→»; }",
    "int m(List<A> all) { «→if (all.isEmpty()) { return 0; } »return all.get(0).n; }",
    "void m(Reader r) { «r.close();→if (r != null) { r.close(); }» }",
    "int m(A a) { return «→a == null ? 0 : »a.hashCode(); }",
    "void m(int[] a) { for (int x : a) { if (x < 0) { use(x); «→break; »} } }",
    "int n; void m(int n) { start(); «→this.n = n; »}",
    "void m() { a(); «b(); →»c(); }",
    "void m() { «b(); a();→a(); b();» }",
    "void m(int[] a) { int s = 0; for (int x : a) { s += x; «use(s); }→} use(s);» }",
    "void m(int n) { «if→while» (n > 0) n--; }",
    "long m(int a) { «int→long» s = a; return s * s; }",
    "void m(int n) { for (int i = «0; i < n; i++→n - 1; i >= 0; i--») use(i); }",
    "boolean m(int a, int b) { return f(a) «>→>=» 0 || g(a) «>→>=» 0; }",
    "int n; boolean full(int limit) { return n + 1 > limit * 2; }"
    "boolean m(int limit) { return «n > 0→n + 1 > limit * 2»; }",
]
COMPOSED = [
    "void m(List<String> all, String name) { check(name); «→all.add(name); »}",
    "int m(int[] a, int i) { return «i→a[i]»; }",
    "boolean m(int n) { return «n > 0→n % 2 == 0»; }",
]


def rank(text, **options):
    wrong, right = (last_method(re.sub("«(.*?)→(.*?)»", side, text)) for side in (r"\1", r"\2"))
    found = [patch(wrong.words, one.hunks) for one in MutateLearner(**options).propose(Context(wrong))]
    return found.index(right.words) if right.words in found else None


@pytest.mark.parametrize("text", IN_REACH)
def test_the_fix_is_among_the_candidates(text):
    assert rank(text) is not None


@pytest.mark.parametrize("text", COMPOSED)
def test_the_wide_search_builds_new_code(text):
    assert rank(text) is None
    assert rank(text, wide=True) is not None


def test_the_prior_knows_a_common_slip():
    assert rank("void m(Reader in) throws IOException { log(in); if (in «==→!=» null) { in.close(); } }") < 5


def test_a_local_is_used_only_where_it_has_a_value():
    method = last_method(
        "int m(int a) { use(a); { int inner = a; use(inner); } int later = 1; return later; }"
    )
    first = method.words.index("use")
    brought = {
        word
        for one in MutateLearner().propose(Context(method))
        if one.hunks[-1].end <= first + 3
        for word in one.hunks[0].words
    }
    assert "a" in brought and not {"inner", "later"} & brought


def test_hunks_are_in_order_and_scores_add_up():
    for method in (m for path in EXAMPLE.rglob("*.java") for m in Source(path.read_bytes()).methods):
        found = MutateLearner(wide=True).propose(Context(method))
        assert all(a.start <= a.end <= b.start for one in found for a, b in pairwise(one.hunks))
        assert sum(one.score for one in found) == pytest.approx(float(bool(found)), abs=0.01)


def test_in_a_very_long_method_the_hint_chooses_the_part():
    method = last_method("void m(int a) {\n" + "use(a + 1);\n" * 400 + "}")
    best = MutateLearner().propose(Context(method, hint := hint_of(method, 390)))[0]
    assert best.hunks[0].start in hint
