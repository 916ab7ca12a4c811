import pytest
from hypothesis import given
from hypothesis import strategies as st

from bugsieve.errors import InputError
from bugsieve.java.diff import diff, patch
from bugsieve.java.edits import text_edits
from bugsieve.java.parser import find
from bugsieve.java.scope import Scope
from bugsieve.java.source import Source
from bugsieve.workspace.edits import apply
from support import in_class, last_method


def test_methods_of_every_kind_of_class():
    source = Source(b"""class A { A() {} abstract void none();
        class B { void inner() { new Runnable() { public void run() {} }; } }
        record R(int x) { R { } int twice() { return 2 * x; } }
        enum E { ONE { void own() {} }; void shared() {} }
        interface I { default void given() {} } }""")
    assert [m.name for m in source.methods] == ["A", "inner", "run", "R", "twice", "own", "shared", "given"]


@pytest.mark.parametrize("body", ["if (x) {", "int y = ;", "call(1,", '"open'])
def test_a_broken_method_hides_no_other(body):
    text = "  void a() {\n    one();\n  }\n  void b() {\n    %s\n  }\n  void c() {\n    two();\n  }"
    sound = [method.name for method in Source(in_class(text % body).encode()).methods if not method.broken]
    assert sound == ["a", "c"]


def test_utf16_is_refused_by_name():
    with pytest.raises(InputError, match="UTF-16"):
        Source("class A {}".encode("utf-16"))


def test_scope_finds_the_nearest_declaration():
    method = last_method("int x; String y; void m(long x) { { char y = 'a'; use(y); } use(x, y, this.x); }")
    scope = Scope(method)
    arguments = [part for node in find(method.body, "argument_list") for part in node.named_children]
    assert [scope.type_of(argument) for argument in arguments] == ["char", "long", "String", "int"]


def edited(before, after):
    """The first text with the tokens of the second."""
    method = Source(b"class A {\n" + before + b"\n}").methods[0]
    wanted = Source(b"class A {" + after + b"}").methods[0].words
    return apply(method.data, text_edits(method, diff(method.words, wanted, gap=2)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"void m() { f(a<=b /* why */ ,  c); }", b"void m() { f(a<b /* why */ ,  c); }"),
        (b'void m() { s = "caf\xe9"; x = x; } ', b'void m() { s = "caf\xe9"; this.x = x; }'),
        (b"void m() { if (a.b()) c(); }", b"void m() { if (a != null && a.b()) c(); }"),
        (b"void m() { if (a) c(-1); }", b"void m() { if (!a) c(i++, -1); }"),
        (b"void m() { x = null; }", b"void m() { x = new HashMap<String, List<A>>(); }"),
        (b"void m() { x = y; }", b"void m() { x = (int) y[0]; }"),
        (b"void m() {\n  a();\n  b();\n  c();\n}", b"void m() {\n  a();\n  c();\n}"),
        (b"void m() {\r\n\ta(); // one\r\n}", b"void m() {\r\n\ta(); // one\r\n\tb();\r\n}"),
        (b"void m() {\n  a();\n}", b"void m() {\n  if (x == null) {\n    return;\n  }\n  a();\n}"),
        (
            b"void m() {\n  if (x) {\n    a();\n  }\n}",
            b"void m() {\n  if (x) {\n    a();\n  } else {\n    b();\n  }\n}",
        ),
        (b"void m() {\n  if (x) {\n    a();\n  }\n}", b"void m() {\n  if (x) {\n    a();\n  }\n  b();\n}"),
        (b"void m() {\n  a();\n}", b"void m() {\n  synchronized (x) {\n  a();\n  }\n}"),
        (b"public void m() { a(); }", b"public synchronized void m() { a(); }"),
        (b"void m() { a(); }", b"synchronized void m() { a(); }"),
    ],
)
def test_edits_are_laid_out_as_a_person_would(before, after):
    assert edited(before, after) == after


STATEMENTS = [
    "a();",
    "x = y + 1;",
    "if (x < 2) { b(x); }",
    "return;",
    "i++;",
    "z = -x - -y;",
    "List<A> l = f();",
]
GAPS = [" ", "\n    ", "\r\n\t", " /* é🧾 */ ", " // note\n"]


@given(
    st.lists(st.sampled_from(STATEMENTS), max_size=4),
    st.lists(st.sampled_from(STATEMENTS), max_size=4),
    st.randoms(use_true_random=False),
)
def test_edits_give_the_wanted_tokens_and_keep_every_comment(old, new, random):
    words, wanted = (last_method(f"void m() {{ {' '.join(part)} }}").words for part in (old, new))
    before = ("".join(word + random.choice(GAPS) for word in words[:-1]) + "}").encode()
    after = edited(before, " ".join(wanted).encode())
    assert Source(b"class A {" + after + b"}").methods[0].words == wanted
    assert [after.count(c) for c in ("/* é🧾 */".encode(), b"// note")] == [
        before.count(c) for c in ("/* é🧾 */".encode(), b"// note")
    ]


@given(st.lists(st.sampled_from("ab;{")), st.lists(st.sampled_from("ab;{")), st.integers(0, 3))
def test_a_diff_patches_one_sequence_into_the_other(old, new, gap):
    assert patch(old, diff(old, new, gap)) == tuple(new)
