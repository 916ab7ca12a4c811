"""Bad days: full disks, kills, odd repositories, odd Java, and a hostile project."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time

import pytest

from support import SHOP, Project, in_class, needs, shop_path

REPORT = "Fix rounding of voucher discounts in subtotal"
BUG = "int sum(int[] all) { int n = 0; for (int i = 0; i <= all.length; i++) n += all[i]; return n; }"


def start(*args, **options):
    command = [sys.executable, "-m", "bugsieve", *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))


@pytest.fixture
def report(tmp_path):
    (path := tmp_path / "report.txt").write_text(REPORT)
    return path


@pytest.fixture
def ranking(cli, report):
    def run(root):
        ran = cli("localize", report, "--repo", root, "--json")
        assert ran.status == 0, ran.err
        return [(file["path"], file["score"]) for file in ran.json["files"]]

    return run


@pytest.mark.parametrize("fault", ["half-written", "old", "unwritable"])
def test_a_bad_cache_changes_nothing(shop, ranking, tmp_path, monkeypatch, fault):
    expected = ranking(shop.root)
    (file,) = (tmp_path / "cache").glob("*.sqlite")
    if fault == "half-written":
        os.truncate(file, file.stat().st_size // 2)
    elif fault == "old":
        file.rename(file.with_name(f"{file.name.partition('.')[0]}.0.sqlite"))
    else:
        monkeypatch.setenv("BUGSIEVE_CACHE_DIR", str(file / "below a file"))
    assert ranking(shop.root) == ranking(shop.root) == expected
    assert list((tmp_path / "cache").glob("*.sqlite")) == [file]


@needs("javac")
@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_the_java_helper_is_built_anew(tmp_path, monkeypatch, fault):
    from bugsieve.repair.jvm.process import Jvm

    file = next((tmp_path / "cache").rglob("Helper.class"))
    file.write_bytes(b"damaged")
    if fault == "unwritable":
        monkeypatch.setenv("BUGSIEVE_CACHE_DIR", str(file / "below a file"))
    jvm = Jvm()
    assert jvm.compile("check", "", "", "A.java", "class A { B b; }", seconds=60)[0].line == 1
    jvm.close()


def test_a_full_disk_costs_the_cache_and_no_file(shop, report, ranking):
    out, _ = start("localize", report, "--repo", shop.root, "--json", preexec_fn=full_disk).communicate()
    assert [(file["path"], file["score"]) for file in json.loads(out)["files"]] == ranking(shop.root)
    path = shop.write("fix/A.java", in_class(BUG))
    with start("fix", path, "--apply", "--top", 1, preexec_fn=full_disk) as process:
        assert (process.communicate()[1].count(b"\n"), process.returncode) == (1, 2)
    assert (path.read_text(), list(path.parent.iterdir())) == (in_class(BUG), [path])


def test_a_kill_just_before_the_fix_is_in_place_loses_nothing(project):
    path = project.write("A.java", in_class(BUG))
    script = "import os; os.replace = lambda *_: os.kill(os.getpid(), 9)\n"
    script += "from bugsieve.cli.main import main; main()"
    assert (
        subprocess.run([sys.executable, "-c", script, "fix", path, "--apply", "--top", "1"]).returncode == -9
    )
    assert path.read_text() == in_class(BUG)


def test_processes_share_one_cache_and_some_are_killed(shop, report, ranking, tmp_path):
    shop.commit("Add more", {f"more/A{n}.java": f"class A{n} {{ int voucher{n}; }}" for n in range(600)})
    running = [start("localize", report, "--repo", shop.root, "--json") for _ in range(4)]
    while not list((tmp_path / "cache").glob("*.sqlite")):
        time.sleep(0.001)
    for process in running[:2]:
        process.kill()
    answers = [json.loads(process.communicate()[0] or "0") for process in running[2:]]
    after = ranking(shop.root)
    shutil.rmtree(tmp_path / "cache")
    assert [[(f["path"], f["score"]) for f in answer["files"]] for answer in answers] == [after, after]
    assert after == ranking(shop.root)


@pytest.mark.parametrize("kind", ["partial", "sha256", "detached", "worktree"])
def test_any_kind_of_repository_ranks_alike(shop, ranking, tmp_path, kind):
    expected, other = ranking(shop.root), tmp_path / "other"
    if kind == "partial":
        shop.git("config", "uploadpack.allowFilter", "true")
        shop.git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), other)
    elif kind == "sha256":
        (twin := Project(other)).git("init", "-q", "--object-format=sha256")
        twin.with_shop()
    elif kind == "detached":
        shop.git("checkout", "-q", "--detach")
        other = shop.root
    else:
        shop.git("worktree", "add", "-q", other)
    assert ranking(other) == expected


def test_a_history_read_by_a_process_of_its_own_ranks_alike(shop, ranking, tmp_path, monkeypatch):
    expected = ranking(shop.root)
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setattr("bugsieve.localize.reading._LARGE_BYTES", 0)
    assert ranking(shop.root) == ranking(shop.root) == expected


def test_after_a_switch_and_a_rebase_it_ranks_as_a_fresh_index(shop, ranking, tmp_path, monkeypatch):
    shop.git("checkout", "-q", "-b", "topic", "HEAD~2")
    shop.touch("Fix the voucher letter", shop_path("Mailer"))
    for number, step in enumerate([("status",), ("checkout", "main"), ("rebase", "main", "topic")]):
        shop.git(*step)
        warm = ranking(shop.root)
        with monkeypatch.context() as patch:
            patch.setenv("BUGSIEVE_CACHE_DIR", str(tmp_path / f"fresh{number}"))
            assert ranking(shop.root) == warm


def test_submodules_odd_names_and_link_loops(shop, ranking, cli, tmp_path):
    (inner := Project(tmp_path / "inner")).commit("Start", {"Inner.java": in_class(BUG)})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "lib")
    odd = ["-rf.java", "new\nline.java", 'q"uo*te .java', "ü/名.java", os.fsdecode(b"\xff.java")]
    shop.commit("Fix odd voucher names", dict.fromkeys(odd, in_class(BUG)))
    for name, target in (("loop", "."), ("Self.java", "Self.java"), ("Gone.java", "nowhere")):
        (shop.root / name).symlink_to(target)
    os.mkfifo(shop.root / "Pipe.java")
    for _ in ("with git", "without"):
        found = {
            os.path.relpath(one["path"], shop.root)
            for one in cli("check", shop.root, "--json").json["methods"]
        }
        assert found == {*odd, "lib/Inner.java"}
        assert ranking(shop.root)[0][0] == shop_path("Cart")
        assert cli("check", shop.root, "--sarif").status == cli("check", shop.root).status == 1
        shutil.rmtree(shop.root / ".git", ignore_errors=True)


def test_an_empty_repository_and_no_git_at_all(project, cli, report, ranking, monkeypatch):
    project.git("init", "-q")
    assert cli("localize", report, "--repo", project.root).is_refusal("no Java files")
    for path, text in SHOP.items():
        project.write(path, text)
    expected = ranking(project.root)
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert ranking(project.root) == expected
    assert "git is not installed" in cli("localize", report, "--repo", project.root).out
    path = project.write("A.java", in_class(BUG))
    assert cli("fix", path, "--junit", "ATest").is_refusal("no JDK")
    assert (cli("check", project.root).status, cli("fix", path, "--apply").status) == (1, 0)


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


def test_a_hostile_repository_runs_nothing(shop, cli, report, tmp_path):
    trap = shop.write("trap", f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    trap.chmod(0o755)
    shop.commit(
        "Fix it",
        {".gitattributes": "* filter=x diff=x merge=x\n", "A.java": in_class(BUG), "javac": trap.read_text()},
    )
    keys = "filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.x.command diff.external "
    keys += "core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand gpg.program"
    for key in keys.split():
        shop.git("config", key, f"'{trap}'")
    path = shop.write("A.java", in_class(f"{BUG} void m() {{ }}"))
    for args in (
        ["check", shop.root, "--since", "HEAD~1"],
        ["localize", report, "--repo", shop.root],
        ["fix", path],
    ):
        assert cli(*args).status in (0, 1)
    for key in ("classpath", "lm-model", "test", "compile"):
        shop.write("bugsieve.toml", f'{key} = "{trap}"')
        assert cli("fix", path).is_refusal(f"`{key}`")
    assert not (tmp_path / "ran").exists()


WATCHED = """
import atexit, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print("NETWORK"))
atexit.register(lambda: print("IMPORTED", *sys.modules))
from bugsieve.cli.main import main
main()
"""


def test_commands_open_no_connection_and_import_only_what_they_need(shop, report):
    path = shop.write("A.java", in_class(BUG))
    never = {"torch", "huggingface_hub", "onnx", "tokenizers", "pygls"}
    for args, unneeded in (
        (["--help"], {"numpy", "tree_sitter", "git"}),
        (["check", shop.root], {"onnxruntime", "Stemmer"}),
        (["localize", report, "--repo", shop.root], {"bugsieve.repair", "psutil"}),
        (["fix", path], {"Stemmer", "psutil"}),
    ):
        out = subprocess.run([sys.executable, "-c", WATCHED, *args], capture_output=True, text=True).stdout
        assert "NETWORK" not in out
        assert (never | unneeded) & set(out.partition("IMPORTED")[2].split()) == set()
        assert "click" in out
