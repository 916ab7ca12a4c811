"""A file that is being typed gets an answer from the rules and from every quick learner."""

import random
import re

import pytest

from bugsieve.java.source import Source
from bugsieve.repair.learner import Context
from bugsieve.repair.learners.mutate import MutateLearner
from support import EXAMPLE, in_class

MODERN = """package shop;

import static java.util.Objects.requireNonNull;
import java.util.*;

@SuppressWarnings({"unused"})
public class Till<T extends Comparable<T>> {
    private static final long LIMIT = 5L, STEP = 2;
    private final Map<String, List<T>> sold = new HashMap<>();
    private int[] counts = {1, 2};
    enum Coin { PENNY(1), DIME(10) { int twice() { return 2 * cents; } };
        final int cents; Coin(int c) { cents = c; } }
    record Line(String name, int cents) { Line { requireNonNull(name); } int tax() { return cents / 5; } }
    interface Rule { int BASE = 3; default boolean allows(int n) { return n > BASE; } }

    Till(int... first) { this.counts = first; }

    int total(List<Line> lines, Object extra) throws Exception {
        int sum = 0;
        for (var line : lines) {
            if (line.name() == "tip" || line.cents() > LIMIT) continue;
            sum += line.tax();
        }
        if (extra instanceof Line(String name, int cents) && !name.isEmpty()) sum -= cents;
        Runnable later = new Runnable() { int runs; public void run() { runs++; sold.clear(); } };
        try (var in = new Scanner("1")) { sum += in.nextInt(); } catch (IllegalStateException | Error e) { }
        lines.forEach(line -> later.run());
        return switch (sum) { case 0 -> counts[0]; default -> (int) (sum * STEP); };
    }

    String label(String name) { return String.format("%s: %d", name.trim(), sold.size()); }
}
"""
FILES = [MODERN, *(path.read_text() for path in sorted(EXAMPLE.glob("src/main/**/*.java")))]
FRAGMENTS = [
    *(
        "static final long = 5L;",
        "int",
        "private",
        "int ;",
        "List<",
        "void (",
        "void m(int",
        "void m(, ) { }",
    ),
    *(
        "int a, ;",
        "int[] = {",
        "@",
        "@Override",
        "record (",
        "enum E { , }",
        "class {",
        "if (",
        "x.",
        "x = ;",
    ),
    *(
        "for (int : ",
        "() ->",
        "new",
        "case",
        '"',
        "'",
        "/*",
        "}",
        "{",
        "(",
        ")",
        "<",
        "import",
        "try (",
        "this.",
    ),
]


def half_typed(text, chance):
    """The text, cut off, with tokens missing, or with the start of something new in it."""
    tokens = list(re.finditer(r"\w+|\S", text))
    token = chance.choice(tokens)
    start, end = token.span()
    name = chance.choice(list(re.finditer(r"\w+(?= ?[=;,()])", text)) or [token])
    line_end = text.index("\n", end)
    return chance.choice(
        [
            text[: chance.randrange(len(text))],
            text[:start] + text[end:],
            text[: name.start()] + text[name.end() :],
            text[:start] + text[line_end:],
            f"{text[:start]} {chance.choice(FRAGMENTS)} {text[start:]}",
            f"{text[:line_end]}\n    {chance.choice(FRAGMENTS)}{text[line_end:]}",
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_half_typed_files_get_an_answer(project, cli, user_settings, seed):
    user_settings("compile = false")
    chance = random.Random(seed)
    texts = [half_typed(MODERN if number % 2 else chance.choice(FILES), chance) for number in range(100)]
    paths = [project.write(f"File{number}.java", text) for number, text in enumerate(texts)]
    assert cli("check", project.root, "--json").json["checked"] > len(paths)
    for number, path in enumerate(paths):
        sound = [method for method in Source(path.read_bytes()).methods if not method.broken]
        if short := [method for method in sound if len(method.words) < 40]:
            MutateLearner().propose(Context(chance.choice(short)))
        if sound and number < 6:
            ran = cli("fix", path, "--line", chance.choice(sound).line, "--json")
            if not ran.is_refusal("cannot be parsed"):  # a broken method may share the line
                assert [
                    stage for stage in ran.json["methods"][0]["trace"] if "did not run" in stage["reason"]
                ] == []


@pytest.mark.parametrize(
    "member", ["static final long = 5L;", "int a, ;", "void (int a) { }", "record R(int) { }"]
)
def test_a_half_typed_member_hides_no_method(project, cli, user_settings, member):
    user_settings("compile = false")
    path = project.write("A.java", in_class(f"    {member}\n    int next(int a) {{ return a + 1; }}"))
    (method,) = [one for one in cli("fix", path, "--json").json["methods"] if one["name"] == "next"]
    assert method["fixes"]
