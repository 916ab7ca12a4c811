import gc
import io
import json
import os
import shutil
import sys
import tempfile
from typing import NamedTuple

import pytest
import pytest_lsp
from hypothesis import settings
from pytest_lsp import ClientServerConfig, LanguageClient

from bugsieve.cli.main import main
from bugsieve.java.jvm.process import helper_classes, jdk
from labelled import write_reports
from protocol import SERVER, Editor
from support import Project

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the networks of the tests are tiny, and idle threads spin

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped") and session.config.getoption("--no-skips"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def java_helper(tmp_path_factory):
    """Built once, since each test has a cache of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BUGSIEVE_CACHE_DIR", str(tmp_path_factory.mktemp("helper")))
        return helper_classes() if jdk() else None


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def user_settings(tmp_path):
    def write(text):
        (tmp_path / "config").mkdir(exist_ok=True)
        (tmp_path / "config" / "settings.toml").write_text(text)

    return write


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch, java_helper):
    if java_helper:
        shutil.copytree(java_helper, tmp_path / "cache" / java_helper.name)
    monkeypatch.setenv("BUGSIEVE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("BUGSIEVE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("BUGSIEVE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture
def shop(project):
    return project.with_shop()


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def is_refusal(self, cause):
        return self.status == 2 and not self.out and self.err.count("\n") == 1 and cause in self.err


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*args, stdin=""):
        monkeypatch.setattr(sys, "argv", ["bugsieve", *map(str, args)])
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        gc.enable()
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest_lsp.fixture(config=ClientServerConfig(server_command=SERVER))
async def client(own_folders, lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client):
    return Editor(client)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return write_reports(tmp_path_factory.mktemp("labelled"))


@pytest.fixture
def report(tmp_path):
    (path := tmp_path / "report.txt").write_text("Fix rounding of voucher discounts in subtotal")
    return path


@pytest.fixture
def ranking(cli, report):
    def run(root):
        ran = cli("localize", report, "--repo", root, "--json")
        assert ran.status == 0, ran.err
        return [(file["path"], file["score"]) for file in ran.json["files"]]

    return run
