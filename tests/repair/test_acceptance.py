"""What a patch has to meet before `--apply` writes it."""

import os
import re
import subprocess

import pytest

from bugsieve.repair.search.acceptance import Passer, standings
from built import HIGHEST, SUBJECT, TEST, build, needs_junit, other_test, subject

pytestmark = needs_junit
POSTAGE = """static int postage(int grams) {
        if (grams >= 100) {
            return 3;
        }
        return 1;
    }
    static int quote(int gross, int box) {
        int net = gross - box;
        return net + postage(gross);
    }"""


@pytest.fixture
def fix(cli, project):
    def run(classpath, *more, file=SUBJECT):
        tests = "--junit", "shop.PricesTest", "--classpath", classpath
        return cli("fix", project.root / file, *tests, "--json", *more)

    return run


def verdicts(ran):
    return {patch["verdict"] for patch in ran.json["patches"]}


@pytest.mark.parametrize(
    "call",
    [
        "Prices.postage(@)",
        'Class.forName("shop.Pri" + "ces".trim()).getDeclaredMethod("postage", int.class).invoke(null, @)',
    ],
    ids=["direct", "by reflection"],
)
def test_no_patch_is_shown_that_breaks_a_test_of_another_class(fix, project, call):
    checks = "".join(
        f"assertEquals({cost}, {call.replace('@', str(grams))});" for grams, cost in ((100, 3), (99, 1))
    )
    ran = fix(
        build(
            project,
            POSTAGE,
            ["assertEquals(81, Prices.quote(100, 20));", "assertEquals(113, Prices.quote(130, 20));"],
            files=other_test("PostTest", checks),
        ),
        "--apply",
    )
    assert [method["name"] for method in ran.json["methods"] if method["fixes"]] == ["quote"]
    assert (project.root / SUBJECT).read_text() == subject(POSTAGE.replace("postage(gross)", "postage(net)"))


def test_the_tests_of_other_classes_count_and_one_that_cannot_reach_the_change_is_not_run(fix, project):
    files = other_test("MoreTest", "assertEquals(2, Prices.highest(new int[] {2}));")
    files |= other_test("BrokenTest", "assertEquals(0, Prices.highest(new int[] {2}));")
    best = fix(build(project, files=files | other_test("SlowTest", "Thread.sleep(600000);"))).json["patches"][
        0
    ]
    assert (best["verdict"], best["reason"]) == ("accepted", "passes 4 tests")


@pytest.mark.parametrize(
    ("body", "why"),
    [("Thread.sleep(600000);", "the budget ran out"), ("System.exit(0);", "it ends the JVM")],
)
def test_a_patch_is_unsure_while_a_test_that_can_reach_it_has_not_run(fix, project, body, why):
    classpath = build(project, files=other_test("LongTest", f"{body} Prices.highest(new int[] {{1}});"))
    ran = fix(classpath, "--apply", "--budget", 25)
    assert (ran.status, verdicts(ran), project.git("status", "--porcelain")) == (1, {"unsure"}, "")
    assert ran.json["patches"][0]["reason"] == f"passes 3 tests, but LongTest was not run: {why}"


def test_under_one_weak_assertion_nothing_is_written_but_the_user_can_choose(fix, cli, project):
    classpath = build(
        project, "static boolean even(int n) { return n % 5 == 0; }", ["assertFalse(Prices.even(15));"]
    )
    ran = fix(classpath, "--apply")
    assert (ran.status, verdicts(ran), project.git("status", "--porcelain")) == (1, {"unsure"}, "")
    assert "bugsieve apply" in ran.err
    assert all("one more test would settle it" in patch["reason"] for patch in ran.json["patches"])

    path, chosen = project.root / SUBJECT, ran.json["methods"][0]["fixes"][1]
    path.write_text(f"// moved down\n{path.read_text()}")
    assert cli("apply", chosen["id"]).status == 0
    assert path.read_text() == f"// moved down\n{subject(chosen['fixed'])}"
    assert cli("apply", ran.json["patches"][0]["id"]).status == 1
    assert cli("apply", "0000000").is_refusal("no patch has the id")


@pytest.mark.parametrize(
    ("passers", "tested", "accepted"),
    [
        ([(1, None)], 5, [True]),
        ([(1, "ab"), (1, "ab"), (1, "ab")], 300, [True] * 3),
        ([(1, "ab"), (1, "ba")], 300, [False] * 2),
        ([(1, None), (1, None)], 300, [False] * 2),
        ([(9, "ab"), (1, "ba")], 300, [True, False]),
        ([(2, "bb"), (1, "ob")], 300, [False, True]),
        ([(6, "bb"), (1, "ob")], 300, [True, False]),
        ([(900, "ab"), *[(1, None)] * 30], 300, [False] * 31),
    ],
    ids=[
        "alone",
        "alike",
        "tied",
        "not comparable",
        "far likelier",
        "changes less",
        "but is far less likely",
        "weak tests",
    ],
)
def test_what_sets_a_patch_apart(passers, tested, accepted):
    listed = [Passer(likelihood, behaviour and tuple(behaviour)) for likelihood, behaviour in passers]
    assert [not one.doubt for one in standings(listed, ("o", "o"), tested)] == accepted


@pytest.mark.parametrize("how", ["edited", "moved into place"])
def test_a_class_that_is_older_than_its_source_is_compiled_again(fix, project, how):
    rates = "package shop; class Rates { static final int TAX = %d; }"
    files = {
        "src/main/java/shop/Rates.java": rates % 7,
        "src/main/java/shop/Tariff.java": "package shop; interface Tariff { int P = 100 + Rates.TAX; }",
        "src/main/java/shop/Till.java": "package shop; class Till { static int p() { return Tariff.P; } }",
    }
    members = "static int gross(int net) { return net * Till.p() / 100; }"
    classpath = build(project, members, ["assertEquals(108, Prices.gross(100));"], files=files)
    path = project.write("src/main/java/shop/Rates.java", rates % 8)
    if how == "moved into place":
        os.utime(path, (0, 0))
    built = {one: one.read_bytes() for one in project.root.rglob("*.class")}
    assert fix(classpath, "--apply").is_refusal("no test fails")
    assert built == {one: one.read_bytes() for one in built}


def test_a_new_test_is_compiled_and_a_source_that_no_longer_compiles_is_named(fix, project):
    classpath = build(project, files={"src/main/java/shop/Rates.java": "package shop; class Rates { }"})
    (project.root / "out/shop/PricesTest.class").unlink()
    assert fix(classpath).json["patches"][0]["verdict"] == "accepted"
    project.write("src/main/java/shop/Rates.java", "package shop; class Rates { Missing field; }")
    assert fix(classpath).is_refusal("Rates.java is newer than its class, and does not compile")


@pytest.mark.parametrize("told_by", ["class files", "build"])
def test_no_patch_needs_a_newer_java_than_the_projects(fix, project, told_by):
    level = "<project><properties><maven.compiler.source>1.8</maven.compiler.source></properties></project>"
    members = "static boolean unset(String s) { return s.isEmpty(); }"
    checks = [
        f'assertEquals({said}, Prices.unset("{text}"));'
        for text, said in ((" ", "true"), ("", "true"), ("a", "false"), ("  ", "true"), (" a", "false"))
    ]
    options = ["--release", "8"] if told_by == "class files" else []
    ran = fix(build(project, members, checks, files={} if options else {"pom.xml": level}, options=options))
    fixed = [one["fixed"] for one in ran.json["methods"][0]["fixes"]]
    assert any("s.trim().isEmpty()" in text for text in fixed)
    assert not any(re.search("isBlank|strip", text) for text in fixed)


def test_from_a_test_file_or_from_none_the_code_under_test_is_changed(fix, cli, project):
    helper = {
        "src/test/java/shop/Fixtures.java": "package shop; class Fixtures { static int nine() { return 9; } }"
    }
    checks = [
        "assertEquals(Fixtures.nine(), Prices.highest(new int[] {3, 9, 4}));",
        "assertEquals(-2, Prices.highest(new int[] {-2, -5}));",
    ]
    classpath = build(project, checks=checks, files=helper)
    without_file = cli(
        "fix", "--repo", project.root, "--junit", "PricesTest", "--classpath", classpath, "--json"
    )
    for ran in (fix(classpath, file=TEST), without_file):
        assert [os.path.basename(method["path"]) for method in ran.json["methods"]] == ["Prices.java"]
    diff = without_file.json["patches"][0]["diff"]
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=project.root, check=True)
    assert project.git("diff", "--name-only") == SUBJECT


def test_a_suppressed_method_is_searched_but_not_written(fix, project):
    ran = fix(build(project, f'@SuppressWarnings("bugsieve") {HIGHEST}'), "--apply")
    assert (ran.status, project.git("status", "--porcelain")) == (1, "")
    assert "suppresses bugsieve" in ran.json["patches"][0]["reason"]
