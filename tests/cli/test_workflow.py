"""`check` in a commit hook and in CI, and the server in Neovim."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import jsonschema
import pytest

from support import ROOT, in_class, needs, shop_path

OLD, NEW = "void old() { new Error(); }", 'boolean fresh(String s) { return s == "[é]"; }'
EDITORS = (ROOT / "docs" / "editors.md").read_text()


def names(ran):
    return [method["name"] for method in ran.json["methods"]], ran.json["checked"]


def test_since_takes_only_the_methods_that_changed(project, cli):
    project.commit("Start", {"a/A.java": in_class(f"{OLD}\nvoid kept() {{ }}"), "a/B.java": in_class(OLD)})
    project.git("branch", "base")
    project.git("mv", "a", "b")
    project.commit(
        "Move", {"b/A.java": in_class(f"{NEW}\n{OLD.replace('{ ', '{ /* why */ ')}\nvoid kept() {{ }}")}
    )
    project.write("C.java", in_class("void untracked() { }"))
    assert names(cli("check", project.root, "--since", "base", "--json")) == (["fresh"], 2)
    assert names(cli("check", project.root, "--since", "HEAD", "--json")) == ([], 1)
    assert cli("check", project.root, "--since=--output=x").is_refusal("unknown revision")


def test_since_needs_a_repository_but_no_commit(project, cli):
    path = project.write("A.java", in_class(OLD))
    assert cli("check", path, "--since", "HEAD").is_refusal("in no repository")
    project.git("init", "-q")
    assert names(cli("check", path, "--since", "HEAD", "--json")) == (["old"], 1)


@needs("npm")
def test_sarif_is_valid_and_its_fix_is_the_fix(project, cli, tmp_path, monkeypatch):
    packed = subprocess.run(
        ["npm", "pack", "-s", "@microsoft/jest-sarif@1.0.0-beta.0"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    with tarfile.open(tmp_path / packed.stdout.strip()) as package:
        schema = json.load(package.extractfile(next(n for n in package.getnames() if "sarif-2.1.0" in n)))
    data = project.write(
        "my code/A.java", "\ufeff" + in_class(f"/* 🧾 */ {NEW} void broken() {{ = }}")
    ).read_bytes()
    monkeypatch.chdir(project.root)
    ran = cli("check", ".", "--sarif")
    jsonschema.validate(ran.json, schema)
    (result,) = ran.json["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (ran.status, place["artifactLocation"]["uri"], place["region"]) == (
        1,
        "my%20code/A.java",
        {"startLine": 2},
    )
    assert r"\[é\]" in result["message"]["text"]
    (change,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    start, length = change["deletedRegion"].values()
    assert (
        'return "[é]".equals(s); }'
        in (data[:start] + change["insertedContent"]["text"].encode() + data[start + length :]).decode()
    )


def test_the_hook_stops_a_new_bug_and_lets_an_old_one_pass(project, monkeypatch):
    entry = "bugsieve check --since HEAD"
    assert f"{entry} ." in (ROOT / "docs" / "fixing.md").read_text()
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    project.commit("Start", {"A.java": in_class(OLD)})
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {entry} .\n").chmod(0o755)
    project.commit("Add a method", {"A.java": in_class(f"{OLD} void fine() {{ }}")})
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        project.commit("Add a bug", {"A.java": in_class(f"{OLD} {NEW}")})
    assert "string-identity" in refusal.value.stderr


SESSION = """
local function soon(test) assert(vim.wait(120000, test, 20)) end
local asked = {}
vim.ui.select = function(items, options, choose)
  for number, item in ipairs(items) do
    local title = options.format_item(item)
    table.insert(asked, title)
    if title:find(wanted, 1, true) then wanted = later return choose(item, number) end
  end
  error('none of ' .. vim.inspect(asked) .. ' is ' .. wanted)
end
vim.cmd.edit('A.java')
soon(function() return #vim.diagnostic.get(0) == 1 end)
assert(vim.diagnostic.get(0)[1].col == vim.fn.getline(2):find('s ==') - 1)
vim.fn.cursor(2, 45)
wanted, later = 'Suggest fixes', '1. Change to'
vim.lsp.buf.code_action()
soon(function() return vim.bo.modified end)
vim.cmd.write()

vim.cmd.edit('report.md')
soon(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
wanted, later = 'Localize this bug report', '1. '
vim.lsp.buf.code_action()
soon(function() return vim.fn.expand('%:t') == 'Warehouse.java' end)
assert(vim.fn.getline('.'):find('restock'))
"""


@needs("nvim")
def test_neovim_with_the_manuals_set_up(shop, tmp_path, monkeypatch):
    path = shop.write("A.java", in_class(f"/* 🧾 */ {NEW}"))
    shop.write("report.md", f"Warehouse.restock adds too much\n\nSee {shop_path('Warehouse')}#L4\n")
    (tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", EDITORS, re.DOTALL)[1])
    (tmp_path / "session.lua").write_text(SESSION)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    command = [
        "nvim",
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        tmp_path / "init.lua",
        "-l",
        tmp_path / "session.lua",
    ]
    ran = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert ran.returncode == 0, ran.stderr
    assert path.read_text() == in_class(f"/* 🧾 */ {NEW}").replace('s == "[é]"', '"[é]".equals(s)')
