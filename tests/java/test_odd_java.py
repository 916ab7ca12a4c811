"""Java that is new, half typed or absurd."""

import pytest

from support import in_class, shop_path


@pytest.mark.parametrize(
    "text",
    [
        "import module java.base; class A { void m() { BUG } }",
        "void main() { BUG }",
        "import module java.base;\n" + 100 * "/" + "\nclass A { void m() { BUG } }",
        "class A extends B { A(int n) { if (n < 0) { BUG } super(n); } }",
        "class A { A(int n) { int m = n; BUG this(m, m); } }",
        "class A { void m(Object o) { switch (o) { case final String s -> { BUG } default -> { } } } }",
        "class A { void m(Object o) { switch (o) { case B _, C _ -> { BUG } default -> { } } } }",
        "class A { void m(Object o) { if (o instanceof Shape.Box(Shape.Dot(var x, _), int y)) { BUG } } }",
        "class A { void m(Object o) { switch (o) { case S.B(int x) when x > 0: BUG default: } } }",
        "class A { void m(String @Nullable ... all) { BUG } }",
        'sealed interface A permits B { record B(int n) implements A { B { var _ = """\n🧾"""; BUG } } }',
        "\ufeffclass A {\r\n\tvoid m() {\r\n\t\tint é = 1; BUG\r\n\t}"
        "\r\n\tvoid typing() {\r\n\t\tif (a.\r\n\t}\r\n}",
    ],
)
def test_new_odd_and_half_typed_java(project, cli, text):
    path = project.write("A.java", text.replace("BUG", "if (ok) { new Error(); }"))
    assert [fix["rule"] for one in cli("check", path, "--json").json["methods"] for fix in one["fixes"]] == [
        "unthrown-exception"
    ]
    assert cli("fix", path, "--top", 1, "--apply").status == 0
    assert path.read_bytes().decode() == text.replace("BUG", "if (ok) { throw new Error(); }")


@pytest.mark.parametrize(
    "code", ["(" * 50_000 + "1" + ")" * 50_000, "1" + " + 1" * 50_000], ids=["brackets", "chain"]
)
def test_an_absurd_file_is_skipped_by_name(shop, cli, ranking, code):
    deep = shop.write("Deep.java", in_class(f"int voucher() {{ return {code}; }}"))
    shop.write("Huge.java", "//" + "x" * (5 << 20))
    ran = cli("check", shop.root)
    assert (ran.status, "Deep.java: nested over" in ran.err, "Huge.java: larger than" in ran.err) == (
        0,
        True,
        True,
    )
    assert cli("fix", deep).is_refusal("nested over")
    assert ranking(shop.root)[0][0] == shop_path("Cart")


def test_a_method_that_is_nested_deeply_but_within_the_limit_gets_an_answer(project, cli):
    path = project.write("A.java", in_class(f"int m(int n) {{ return {'(' * 1200}n{' + 1)' * 1200}; }}"))
    assert cli("check", path).status == cli("fix", path).status == 0
