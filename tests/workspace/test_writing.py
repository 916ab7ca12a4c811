"""Writing a fix loses nothing, whatever goes wrong."""

import json
import resource
import subprocess
import sys

from support import BUG, in_class, start


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))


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
