"""Commands run nothing that a repository names, and open no connection."""

import subprocess
import sys

from support import BUG, in_class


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
