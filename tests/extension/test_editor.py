"""Installs the wheel and the packaged extension as a user would, and drives VS Code in a browser."""

import json
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import picker_checks
from built import SUBJECT, build, needs_junit
from support import EXAMPLE, ROOT, in_class, needs
from workbench import workbench

REPORT = ROOT / "examples" / "report.txt"
FEES = "src/main/java/library/LateFees.java"
needs_editor = needs("code-server", "chromium", "npm", "git")


@pytest.fixture(scope="module")
def vsix(tmp_path_factory):
    extension, path = ROOT / "vscode-extension", tmp_path_factory.mktemp("vsix") / "bugsieve.vsix"
    if not (extension / "node_modules").exists():
        subprocess.run(["npm", "ci"], cwd=extension, check=True)
    subprocess.run(["npm", "run", "package", "--", path], cwd=extension, check=True)
    return path


@pytest.fixture
def library(project):
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True)
    project.commit("Start")
    project.touch("Fix the late fees of overdue loans", FEES)
    return project.root


@pytest.fixture
def slow_llm():
    with picker_checks.slow_llm() as server:
        yield server


@needs("npm")
def test_the_package_describes_itself(vsix):
    version = json.loads((ROOT / "vscode-extension" / "package.json").read_text())["version"]
    with ZipFile(vsix) as package:
        assert b"Localize bug" in package.read("extension/readme.md")
        assert f"extension/dist/bugsieve-{version}-py3-none-any.whl" in package.namelist()
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


def check_all_files_in_the_editors_encoding(editor, folder):
    (folder / "Table.java").write_text(in_class('boolean is(String s) { return s == "表"; }'), "shift_jis")
    editor.change_settings(folder, {"[java]": {"files.encoding": "shiftjis"}})
    editor.command("bugsieve: Check all files")
    editor.press_button("Show problems")
    expect(editor.page.locator(".markers-panel")).to_contain_text("Table.java")
    expect(editor.page.locator(".markers-panel")).to_contain_text('"表"')


def import_issues(editor, folder):
    issue = {"number": 7, "title": "Late fees are too high", "body": "", "createdAt": "2020-01-01T00:00:00Z"}
    (folder / "issues.json").write_text(json.dumps([issue]))
    editor.command("bugsieve: Import issues")
    editor.choices.filter(has_text="issues.json").click()
    expect(editor.notification("imported 1 issue")).to_be_visible()


@needs_editor
def test_from_a_pasted_report_to_a_fix(vsix, library, tmp_path):
    with workbench(vsix, library, tmp_path) as editor:
        page = editor.page
        editor.paste_report(REPORT.read_text())
        expect(editor.rows.first).to_contain_text("LateFees.java", timeout=300_000)  # it installs first
        expect(editor.rows.filter(has_text="named in the stack trace: total, line 14")).to_be_visible()
        editor.rows.filter(has_text=re.compile("^total")).click()
        expect(page.locator(".statusbar")).to_contain_text("Ln 11")

        expect(editor.hover_on_squiggle()).to_contain_text("pattern accepted")
        editor.quick_fix("Suggest fixes for this method")
        expect(page.locator(".quick-input-list")).to_contain_text("Guess:")
        expect(page.locator(".quick-input-list")).to_contain_text("Add the language model")
        expect(page.locator(".monaco-diff-editor")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(".monaco-diff-editor")).to_be_hidden()

        before = (library / FEES).read_text()
        editor.hover_on_squiggle()
        editor.quick_fix("Change to")
        expect(editor.squiggle).to_be_hidden()
        editor.save_until(library / FEES, before.replace("<=", "<"))

        page.keyboard.press("Control+Z")
        editor.command("bugsieve: Restart server")
        editor.hover_on_squiggle()
        editor.quick_fix("Suggest fixes for this method")
        editor.look_at_preview()
        editor.choices.filter(has_text="Change to").click()
        expect(editor.squiggle).to_be_hidden()

        check_all_files_in_the_editors_encoding(editor, library)
        import_issues(editor, library)

    with workbench(vsix, library, tmp_path, trusted=False) as editor:
        editor.open_file("Member.java")
        editor.page.keyboard.press("Control+A")
        editor.command("bugsieve: Localize bug from selection")
        expect(editor.page.locator(".sidebar")).to_contain_text("git does not run in an untrusted workspace")


@needs_editor
@needs_junit[1]
def test_from_a_failing_test_and_from_a_suspect_to_a_patch(vsix, project, slow_llm, tmp_path):
    classpath = build(project, files={picker_checks.AREA: picker_checks.AREA_TEXT})
    settings = {"bugsieve.classpath": {str(project.root): classpath}, "bugsieve.endpoint": slow_llm.address}
    path = project.root / SUBJECT
    before = path.read_text()
    with workbench(vsix, project.root, tmp_path, settings=settings) as editor:
        page, fixes = editor.page, editor.page.locator(".quick-input-list .monaco-list-row")
        editor.paste_report("The highest price is wrong")
        (suspect := editor.rows.filter(has_text="Prices.java").first).hover(timeout=300_000)
        suspect.get_by_label("Find a fix").click()
        fixes.filter(has_text="shop.PricesTest").click()
        expect(fixes.first).to_contain_text("Prices.highest: passes 3 tests")
        expect(page.locator(".monaco-diff-editor")).to_be_visible()
        page.keyboard.press("Escape")

        editor.open_file("PricesTest.java")
        page.locator(".monaco-editor .view-line", has_text="case1").click()
        editor.quick_fix("Fix failing test")
        editor.look_at_preview()
        fixes.filter(has_text="Replace `<` with `>`").first.click()
        expect(page.locator('.tab.active[data-resource-name="Prices.java"]')).to_be_visible()
        editor.save_until(path, before.replace("price < best", "price > best"))

        editor.command("bugsieve: Verify my changes")
        expect(editor.notification("it mends 2, breaks 0")).to_be_visible(timeout=120_000)
        editor.press_button("Show details")
        expect(page.locator(".output-view")).to_contain_text("shop.PricesTest#case1")
        page.keyboard.press("Control+J")
        expect(page.locator(".output-view")).to_be_hidden()
        editor.click_line("price > best")

        # These share the session, since each new one installs the server's libraries.
        page.keyboard.press("Control+Z")
        editor.save_until(path, before)
        picker_checks.typing_during_a_search_keeps_the_keyboard(editor, project)
        picker_checks.fixes_outlive_escape_a_refusal_and_an_edit_elsewhere(editor, project)
        picker_checks.keys_on_their_way_apply_nothing(editor)
        picker_checks.a_terminal_keeps_the_keyboard(editor)
        picker_checks.what_is_applied_is_what_the_preview_shows(editor, project, slow_llm)
        picker_checks.only_a_click_lifts_the_confinement_and_only_once(editor, project, tmp_path / "outside")


JAVA_EXTENSION = """const vscode = require("vscode");
exports.activate = () => {
  vscode.languages.registerHoverProvider("java", { provideHover: () => new vscode.Hover("from the stub") });
  const action = new vscode.CodeAction("Organize by the stub", vscode.CodeActionKind.QuickFix);
  vscode.languages.registerCodeActionsProvider("java", { provideCodeActions: () => [action] });
};"""


@pytest.fixture
def java_extension(tmp_path):
    manifest = {"name": "java", "publisher": "stub", "version": "1.0.0", "engines": {"vscode": "^1.91.0"}}
    manifest |= {"main": "main.js", "activationEvents": ["onLanguage:java"]}
    manifest["contributes"] = {"languages": [{"id": "java", "extensions": [".java"]}]}
    with ZipFile(path := tmp_path / "stub.vsix", "w") as package:
        package.writestr("extension/package.json", json.dumps(manifest))
        package.writestr("extension/main.js", JAVA_EXTENSION)
    return path


@needs_editor
def test_beside_a_java_extension_and_after_a_crash(vsix, java_extension, library, tmp_path):
    with workbench(vsix, library, tmp_path, others=[java_extension]) as editor:
        editor.open_file("LateFees.java")
        editor.squiggle.wait_for(timeout=300_000)
        expect(editor.hover_on_squiggle()).to_contain_text("from the stub")

        (folder,) = tmp_path.glob("editor/User/globalStorage/*/env-*")
        shutil.rmtree(next(folder.glob("lib/*/site-packages/pygls")))
        editor.server_process().kill()
        expect(editor.squiggle).to_be_hidden()
        editor.squiggle.wait_for(timeout=300_000)
        editor.hover_on_squiggle()
        editor.quick_fix("Change to")
        expect(editor.squiggle).to_be_hidden()

        editor.command("Welcome: Open Walkthrough")
        editor.page.locator(".quick-input-list .monaco-list-row", has_text="with bugsieve").click()
        expect(editor.page.locator(".gettingStartedContainer")).to_contain_text("Let your tests judge")


@needs_editor
def test_without_python_one_error_gives_the_remedy(vsix, library, tmp_path):
    with workbench(vsix, library, tmp_path, settings={"bugsieve.python": str(tmp_path / "none")}) as editor:
        editor.open_file("LateFees.java")
        errors = editor.page.locator(".notification-toast", has=editor.page.locator(".codicon-error"))
        expect(errors).to_contain_text("Install Python 3.11 to 3.14")
        expect(errors).to_have_count(1)


@needs("git")
def test_a_git_url_installs_and_works_without_pytorch(project, tmp_path):
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project.root)
    shutil.copytree(ROOT / "server", project.root / "server")
    project.commit("Release")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    subprocess.run(
        [tmp_path / "env/bin/pip", "install", "--quiet", f"git+{project.root.as_uri()}"], check=True
    )
    command = [
        tmp_path / "env/bin/python",
        "-I",
        "-m",
        "bugsieve",
        "fix",
        EXAMPLE / FEES,
        "--line",
        "14",
        "--json",
    ]
    (method,) = json.loads(subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout)[
        "methods"
    ]
    assert len({fix["learner"] for fix in method["fixes"]}) > 1
    assert not [
        path
        for name in ("torch", "sklearn")
        for path in (tmp_path / "env").glob(f"lib/*/site-packages/{name}")
    ]
