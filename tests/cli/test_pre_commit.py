"""The hook, run by the real pre-commit framework."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUG, ROOT, in_class

OLD, NEW = BUG, 'boolean fresh(String s) { return s == "a"; }'


@pytest.fixture
def hooked(project, tmp_path, monkeypatch):
    """A project with an old finding. The hook uses this environment, since installing one takes long."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text().replace("language: python", "language: system")
    config = "repos:\n- repo: local\n  hooks:\n" + re.sub(r"(?m)^(?=.)", "  ", hooks)
    project.commit("Start", {".pre-commit-config.yaml": config, "A.java": in_class(OLD)})
    return project


def pre_commit(project, *args):
    """The lines with findings."""
    command = [sys.executable, "-m", "pre_commit", *args]
    ran = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    lines = list(map(int, re.findall(r"A\.java:(\d+):", ran.stdout)))
    assert ran.returncode == bool(lines), ran.stdout
    return lines


def test_a_commit_is_stopped_only_by_its_own_findings(hooked):
    pre_commit(hooked, "install")
    hooked.write("A.java", in_class(f"{OLD}\nvoid fine() {{ }}"))
    hooked.git("commit", "-a", "-m", "Add a method")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        hooked.commit("Add a bug", {"A.java": in_class(f"{OLD}\n{NEW}")})
    assert re.findall(r"A\.java:(\d+):", refusal.value.stderr) == ["3"]
    assert pre_commit(hooked, "run") == [3]


@pytest.mark.parametrize("options", [["--all-files"], ["-a"], ["--files", "A.java"]])
def test_whole_files_are_checked_when_asked_for(hooked, options):
    assert pre_commit(hooked, "run", *options) == [2]
    hooked.write("A.java", in_class(f"{OLD}\n{NEW}"))
    hooked.git("add", "A.java")
    assert pre_commit(hooked, "run", *options) == [2, 3]


def test_a_range_of_commits_is_checked_for_its_own_findings(hooked):
    hooked.commit("Add a bug", {"A.java": in_class(f"{OLD}\n{NEW}")})
    assert pre_commit(hooked, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD") == [3]
