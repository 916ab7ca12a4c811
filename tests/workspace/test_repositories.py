"""Every kind of repository, and none."""

import os
import shutil

import pytest

from support import BUG, SHOP, Project, in_class, shop_path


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
