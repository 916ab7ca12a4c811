"""`bugsieve verify`, on a project with a given classpath."""

import os

import pytest

from built import (
    HIGHEST,
    HIGHEST_CHECKS,
    JUNIT_4,
    SUBJECT,
    TEST,
    build,
    junit_test,
    leftovers,
    needs_junit,
    other_test,
    subject,
)

pytestmark = needs_junit
MENDED = HIGHEST.replace("price < best", "price > best")
CASES = ["shop.PricesTest#case1", "shop.PricesTest#case2"]


@pytest.fixture
def diff_of(project):
    def make(files):
        for path, text in files.items():
            (project.root / path).unlink() if text is None else project.write(path, text)
        project.git("add", "-A")
        diff = project.git("diff", "--cached", "-M") + "\n"
        project.git("reset", "-q", "--hard")
        return diff

    return make


@pytest.fixture
def verify(cli, project, temporary):
    def run(classpath, diff, *more):
        ran = cli(
            "verify", "-", "--repo", project.root, "--classpath", classpath, "--json", *more, stdin=diff
        )
        assert (project.git("status", "--porcelain"), leftovers(temporary)) == ("", [])
        return ran

    return run


def test_it_names_what_is_mended_broken_unreached_and_newly_found(verify, project, diff_of):
    files = other_test("LowTest", "assertEquals(1, Prices.highest(new int[] {1, 2}));")
    files |= other_test("RedTest", "assertEquals(5, Prices.highest(new int[] {1}));")
    classpath = build(project, files=files | other_test("FarTest", "fail();"))
    more = """for (int i = 0; i <= prices.length; i++) best += prices[i];"""
    text = subject(MENDED.replace("return best;", f"if (best > 1000)\n{more}\nreturn best;"))
    ran = verify(classpath, diff_of({SUBJECT: text}))
    expected = {
        "compiles": True,
        "mended": CASES,
        "broken": ["shop.LowTest#t"],
        "failing": ["shop.RedTest#t"],
    }
    assert (ran.status, ran.json) == (1, ran.json | expected | {"ran": 5, "complete": True})
    assert ran.json["unreached"] == [{"path": SUBJECT, "line": 12}]
    assert [(one["rule"], one["line"]) for one in ran.json["findings"]] == [("off-by-one", 12)]


def test_only_a_named_test_has_to_pass(verify, project, diff_of):
    classpath = build(project, files=other_test("RedTest", "assertEquals(5, Prices.highest(new int[] {1}));"))
    diff = diff_of({SUBJECT: subject(MENDED)})
    options = [], ["--junit", "PricesTest#case1"], ["--junit", "RedTest"], ["--failing"]
    assert [verify(classpath, diff, *more).status for more in options] == [0, 0, 1, 1]
    assert verify(classpath, diff, "--junit", "AbsentTest").is_refusal("AbsentTest is not on the classpath")


def test_a_remembered_run_holds_only_while_its_classes_are_unchanged(verify, project, diff_of):
    till = "package shop; class Till { static int top() { return %s; } }"
    files = {"src/main/java/shop/Till.java": till % "2"}
    files |= other_test("TillTest", 'Class.forName("java.lang.String"); assertEquals(2, Till.top());')
    classpath = build(project, MENDED, files=files)
    diff = diff_of({SUBJECT: subject(MENDED.replace("return best", "return prices.length == 4 ? 0 : best"))})
    assert [verify(classpath, diff).json["ran"] for _ in range(2)] == [4, 3]
    project.commit(
        "Use the prices", {"src/main/java/shop/Till.java": till % "Prices.highest(new int[] {1, 2, 0, 0})"}
    )
    assert verify(classpath, diff).json["broken"] == ["shop.TillTest#t"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {SUBJECT: subject(MENDED.replace("return best", "return worst"))},
            f"{SUBJECT}:11: cannot find symbol",
        ),
        ({SUBJECT: subject(MENDED.replace("highest", "top"))}, f"{TEST}:5: cannot find symbol"),
        ({SUBJECT: None}, f"{TEST}:5: cannot find symbol"),
    ],
    ids=["itself", "a caller", "a deleted class"],
)
def test_what_does_not_compile(verify, project, diff_of, files, said):
    ran = verify(build(project, MENDED), diff_of(files))
    assert (ran.status, ran.json["compiles"], said in ran.json["summary"]) == (1, False, True)


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("while (best < 99) { }", "does not finish"),
        ("System.exit(0);", "ends the JVM"),
        ("OUTSIDE", "tries to touch"),
    ],
)
def test_a_patch_that_hangs_exits_or_leaves_its_copy_is_broken(
    verify, project, diff_of, tmp_path, statement, said
):
    (kept := tmp_path / "kept").touch()
    statement = statement.replace("OUTSIDE", f'new java.io.File("{kept}").delete();')
    classpath = build(project, MENDED, HIGHEST_CHECKS[:1])
    ran = verify(
        classpath, diff_of({SUBJECT: subject(MENDED.replace("return best", f"{statement} return best"))})
    )
    assert (ran.status, len(ran.json["broken"]), kept.exists()) == (1, 1, True)
    assert said in "".join(ran.json["messages"].values())


def test_classes_behind_a_link_are_left_alone(verify, project, diff_of, tmp_path):
    classpath = build(project, MENDED, files={"src/main/java/shop/Old.java": "package shop; class Old { }"})
    (project.root / "out").rename(real := tmp_path / "classes")
    (project.root / "out").symlink_to(real)
    assert verify(classpath, diff_of({"src/main/java/shop/Old.java": None})).status == 0
    assert (real / "shop/Old.class").exists()


def test_a_constant_reaches_the_classes_that_copied_it(verify, project, diff_of):
    files = {"src/main/java/shop/Tax.java": "package shop; interface Tax { int RATE = 7; }"}
    classpath = build(
        project, "static int tax() { return Tax.RATE; }", ["assertEquals(7, Prices.tax());"], files=files
    )
    diff = diff_of({path: text.replace("7", "8") for path, text in files.items()})
    assert verify(classpath, diff).json["broken"] == ["shop.PricesTest#case0"]


def test_new_tests_run_and_removed_ones_are_named(verify, project, diff_of):
    classpath = build(project)
    diff = diff_of({TEST: junit_test(HIGHEST_CHECKS[:2]), **other_test("NewTest", "fail();")})
    ran = verify(classpath, diff)
    assert (ran.json["broken"], ran.json["mended"]) == (["shop.NewTest#t"], [])
    assert "removes or disables shop.PricesTest#case2" in ran.err


def test_time_that_runs_out_is_not_a_pass(verify, project, diff_of):
    classpath = build(project, files=other_test("LongTest", "Thread.sleep(600000); Prices.highest(null);"))
    ran = verify(classpath, diff_of({SUBJECT: subject(MENDED)}), "--budget", 4)
    assert (ran.status, ran.json["complete"], "LongTest" in ran.json["summary"]) == (1, False, True)


def test_a_diff_as_people_save_it(verify, project, diff_of):
    classpath = build(project)
    diff = diff_of({SUBJECT: subject(MENDED)})
    bare = diff[diff.index("---") :].replace(" a/", " ").replace(" b/", " ")
    forms = (
        diff.replace("\n", "\r\n").encode("utf-16"),
        bare.rstrip(),
        diff.replace("@@ -4,7 +4,7", "@@ -4,3 +4,3"),
    )
    assert [verify(classpath, form).json["mended"] for form in forms] == [CASES] * 3
    assert verify(classpath, "mend it please").is_refusal("no unified diff")
    assert verify(classpath, diff.replace("price < best", "other")).is_refusal("does not apply")
    assert verify(classpath, diff.replace("/src/", "/../src/")).is_refusal("outside the project")


def test_since_a_revision_with_a_command(cli, project, monkeypatch):
    build(project)
    monkeypatch.chdir(project.root)
    assert cli("verify", "--since", "HEAD").is_refusal("nothing has changed")
    assert cli("verify").is_refusal("give a PATCH or --since")
    jars = os.pathsep.join(map(str, JUNIT_4))
    command = (
        f"javac -cp {jars} -d out {SUBJECT} && java -cp out:{jars} org.junit.runner.JUnitCore shop.PricesTest"
    )
    project.write(SUBJECT, subject(MENDED))
    ran = cli("verify", "--since", "HEAD", "--test", command)
    assert (ran.status, ran.out.splitlines()[:2]) == (0, ["Mended", "  the test command"])
