"""Tiny runs of everything under models/ and export/, as the manual gives the commands."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from bugsieve.errors import InputError
from bugsieve.inference.runtime import MANIFEST, WEIGHTS, Graph
from bugsieve.java.diff import Hunk, diff, patch
from bugsieve.java.source import Source
from bugsieve.repair.learner import Context
from bugsieve.repair.learners import mutate
from bugsieve.repair.learners.neural.learner import ExportedNetwork
from export.learner import export
from models.mining import rules
from models.mining.fixes import read_fixes, write_fixes
from models.mining.projects import read_projects
from models.repair import checkpoints, train
from models.repair.settings import LEARNERS, tiny
from support import ROOT, Project, in_class

NAMES = [
    first + second for first in ("red", "old", "big", "hot", "new") for second in ("Box", "Cup", "Pen", "Map")
]


def module(*args):
    command = [sys.executable, "-m", *map(str, args)]
    ran = subprocess.run(
        command, cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": "1"}, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def closer(name, statement="{}.flush();"):
    return in_class(f"void close(Sink {name}) {{ {statement.format(name)} {name}.close(); }}")


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    """Two repositories whose team always mends `flush` into `drain`."""
    folder = tmp_path_factory.mktemp("mining")
    for team, names in (("one", NAMES[:10]), ("two", NAMES[10:])):
        project = Project(folder / "origin" / "team" / team)
        project.commit("Start", {f"{name}.java": closer(name) for name in names})
        for name in names:
            project.commit(f"Fix lost data in {name}", {f"{name}.java": closer(name, "{}.drain();")})
        project.commit("Fix the log", {f"{name}.java": closer(name, '{}.drain(); log.info("done");')})
        project.commit("Add a feature", {f"{name}.java": closer(name, "{}.reset();")})
    projects = folder / "projects.tsv"
    projects.write_text(
        "name\tcommit\tlicence\tsplit\nteam/one\tHEAD\town\ttrain\nteam/two\tHEAD\town\ttrain\n"
    )
    options = ("--projects", projects, "--jobs", 2, "--clone-from", folder / "origin")
    module("models.mining.mine", folder / "clones", folder / "pairs", *options)
    counts = module(
        "models.mining.clean", folder / "pairs", folder / "fixes", "--projects", projects, "--jobs", 2
    )
    assert '"logging": 2' in counts
    return folder / "fixes"


def test_mining_keeps_the_fixes_alone(mined):
    fixes = read_fixes(mined, "train")
    assert len(fixes) == len(NAMES)
    assert {hunk.words for fix in fixes for hunk in fix.hunks} == {("drain",)}


@pytest.mark.parametrize("learner", LEARNERS)
def test_from_mining_to_a_served_fix(mined, learner, tmp_path, cli, project):
    train.train(mined, tmp_path / "own.pt", replace(tiny(LEARNERS[learner]), steps=150))
    figures = export(tmp_path / "own.pt", tmp_path / "own", "team")
    assert figures["parity_float"] < 1e-3
    assert cli("learners", "add", tmp_path / "own").status == 0
    project.write("bugsieve.toml", 'learners = ["pattern", "team"]')
    (method,) = cli("fix", project.write("A.java", closer("unseenName")), "--json").json["methods"]
    assert method["fixes"][0]["learner"] == "team"
    assert method["fixes"][0]["fixed"] in closer("unseenName", "{}.drain();")


def test_a_team_fine_tunes_the_shipped_weights(mined, tmp_path, cli, project):
    module("models.mining.own", *(mined.parent / "origin" / "team").iterdir(), tmp_path / "fixes")
    options = ("--start", "shipped", "--steps", 12)
    module("models.repair.train", "edit", tmp_path / "fixes", tmp_path / "own.pt", *options)
    module("export.learner", tmp_path / "own.pt", tmp_path / "own", "--name", "team")
    cli("learners", "add", tmp_path / "own")
    assert [one["name"] for one in cli("learners", "--json").json["learners"]][:3] == [
        "pattern",
        "team",
        "edit",
    ]
    (method,) = cli("fix", project.write("A.java", closer("unseenName")), "--json").json["methods"]
    assert method["fixes"][0]["fixed"] in closer("unseenName", "{}.drain();")
    assert cli("learners", "remove", "team").status == 0


def test_the_prior_of_mutate_learns_a_teams_fix(mined, tmp_path, monkeypatch):
    fixes = []
    for fix in read_fixes(mined, "train"):  # now the team's fix is to drop the call
        start = fix.hunks[0].start - 2
        fixes.append(fix._replace(hunks=[Hunk(start, start + 6, ())]))
    data = shutil.copytree(mined, tmp_path / "fixes")
    write_fixes(data, "train", fixes)
    module("models.mutate.examples", data, tmp_path / "examples")
    module("models.mutate.train", data, tmp_path / "examples", tmp_path / "mutate", "--epochs", 30)
    monkeypatch.setattr(mutate, "_prior", lambda: Graph((tmp_path / "mutate" / mutate.GRAPH).read_bytes()))
    method = Source(closer("unseenName").encode()).methods[0]
    assert "flush" not in patch(method.words, mutate.MutateLearner().propose(Context(method))[0].hunks)


def test_an_interrupted_training_resumes_to_the_same_weights(mined, tmp_path, monkeypatch):
    settings, save = replace(tiny(LEARNERS["edit"]), steps=8), checkpoints.save
    whole = train.train(mined, tmp_path / "whole.pt", settings)

    def save_and_die(*args, **progress):
        save(*args, **progress)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(train, "_CHECKPOINT_EVERY", 3)
        patched.setattr(checkpoints, "save", save_and_die)
        train.train(mined, tmp_path / "parts.pt", settings)
    resumed = train.train(mined, tmp_path / "parts.pt", settings)
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


def test_training_runs_under_torchrun(mined, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    launch = (
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    )
    module(*launch, "-m", "models.repair.train", "edit", mined, tmp_path / "two.pt", "--tiny", "--steps", 6)
    together, stored = checkpoints.load(tmp_path / "two.pt")
    alone = train.train(mined, tmp_path / "one.pt", together.settings)
    assert stored["step"] == 6
    assert not np.allclose(together.write.weight.detach(), alone.write.weight.detach(), atol=1e-3)


def test_a_model_for_another_input_format_is_refused(tmp_path):
    for file in (WEIGHTS / "st").iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / MANIFEST).write_text(re.sub("windows-\\d+", "windows-0", (tmp_path / MANIFEST).read_text()))
    with pytest.raises(InputError, match="another version"):
        ExportedNetwork(tmp_path)


def test_the_cleaning_rules():
    def words(text):
        return text.split()

    assert rules.is_formatting(
        words("void m ( ) { if ( a ) b ( ) ; c ( ) ; }"),
        words("@ Override void m ( ) { if ( a ) { b ( ) ; } c ( ) ; }"),
    )
    assert rules.is_rename(words("int a = b ; f ( a ) ;"), words("int c = b ; f ( c ) ;"), {"a"})
    assert not rules.is_rename(words("int a = b ; f ( a ) ;"), words("int a = b ; f ( b ) ;"), {"a"})
    assert rules.abstract_key(words("String f ( ) { return name ; }"), {"String"}) == rules.abstract_key(
        words("java . lang . String METHOD_1 ( ) { return ( VAR_1 ) ; }"), {"String"}
    )
    far = words("a " * 20)
    keys = [rules.edit_key(old, diff(old, [*old[:-1], "y"])) for old in (["p", *far, "x"], ["q", *far, "x"])]
    assert keys[0] == keys[1]


def test_the_shipped_learners_saw_training_projects_alone():
    projects = read_projects()
    barred = "commons-|closure-compiler|gson|jackson|jfreechart|joda-time|jsoup|mockito|traccar"
    assert len(projects) >= 100
    assert not [project.name for project in projects if re.search(barred, project.name)]
    for learner in LEARNERS:
        seen = {project["name"] for project in ExportedNetwork(WEIGHTS / learner).manifest.trained_on}
        assert seen == {project.name for project in projects if project.split == "train"}
