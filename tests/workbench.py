"""VS Code in a browser: code-server on loopback, driven through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psutil
from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "security.workspace.trust.startupPrompt": "never",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
}


class Workbench:
    def __init__(self, page, home):
        self.page, self.home = page, home
        self.rows = page.locator(".sidebar .customview-tree .monaco-list-row")
        self.squiggle = page.locator(".monaco-editor .squiggly-warning").first
        self.picker = page.locator(".quick-input-widget")
        self.choices = page.locator(".quick-input-list .monaco-list-row")
        self.highlighted = page.locator(".quick-input-list .monaco-list-row.focused")
        self.preview = page.locator(".monaco-diff-editor .editor.modified .view-lines:not(.line-delete)")
        self.notifications = page.locator(".notification-toast")

    def server_process(self):
        (folder,) = self.home.glob("editor/User/globalStorage/*/env-*")
        command = [f"{folder}/bin/python", "-I", "-m", "bugsieve", "serve"]
        (server,) = (
            one for one in psutil.process_iter(["cmdline"]) if (one.info["cmdline"] or [])[:5] == command
        )
        return server

    def pick(self, text, row=None):
        """Tries again until the row exists: extensions and the file index come up after the window."""
        box = self.page.locator(".quick-input-widget input:visible")
        wanted = self.choices.filter(has_text=row or text.lstrip(">")).first
        for _ in range(30):
            if box.is_visible():  # an open palette keeps the commands that it first found
                self.page.keyboard.press("Escape")
            self.page.keyboard.press("F1")
            self.page.wait_for_timeout(300)
            if box.is_visible():
                box.fill(text)
                self.page.wait_for_timeout(700)
                if wanted.is_visible():
                    break
        wanted.click()

    def command(self, title):
        self.pick(f">{title}")

    def open_file(self, name):
        self.pick(name)
        expect(self.page.locator(".tab.active")).to_contain_text(name)
        self.page.locator(".editor-instance .monaco-editor").first.click()

    def paste_report(self, text):
        self.command("bugsieve: Localize bug")
        self.choices.filter(has_text="Paste a report").click(timeout=300_000)
        view = self.page.frame_locator("iframe.webview").frame_locator("#active-frame")
        view.locator("textarea").fill(text)
        view.locator("button").click()

    def hover_on_squiggle(self):
        hover = self.page.locator(".monaco-hover:visible", has_text="accepted")
        for _ in range(30):
            self.squiggle.wait_for()
            if box := self.squiggle.bounding_box():
                self.page.mouse.click(box["x"] + 10, box["y"] + box["height"] / 2)
                self.page.keyboard.press("Control+K")
                self.page.keyboard.press("Control+I")
            self.page.wait_for_timeout(1000)
            if hover.is_visible():
                break
        return hover

    def quick_fix(self, title):
        self.page.keyboard.press("Escape")
        self.page.keyboard.press("Control+.")
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title).first
        row.wait_for()
        box = row.bounding_box()
        self.page.mouse.move(box["x"] + 40, box["y"] + 8, steps=3)  # the menu ignores clicks until it moves
        self.page.mouse.click(box["x"] + 42, box["y"] + 9)

    def change_settings(self, folder, values):
        """Returns once VS Code has read them, which a change of the window's title shows."""
        title = {"window.title": "new settings"}
        (folder / ".vscode").mkdir(exist_ok=True)
        (folder / ".vscode" / "settings.json").write_text(json.dumps(values | title))
        expect(self.page).to_have_title(re.compile(title["window.title"]))

    def notification(self, text):
        return self.notifications.filter(has_text=text)

    def press_button(self, title):
        self.notifications.get_by_role("button", name=title).click()

    def click_line(self, text):
        self.page.keyboard.press("Control+Home")  # only the lines in view exist
        self.page.locator(".monaco-editor .view-line", has_text=text).first.click(position={"x": 99, "y": 9})

    def look_at_preview(self):
        """Takes a reader's time, since the picker applies nothing that has only just appeared."""
        expect(self.preview).to_be_visible()
        self.page.wait_for_timeout(2000)

    def save_until(self, file, text):
        self.page.keyboard.press("Control+S")
        deadline = time.monotonic() + 60
        while file.read_text() != text and time.monotonic() < deadline:
            self.page.wait_for_timeout(100)
        assert file.read_text() == text


@contextmanager
def workbench(vsix, folder, home, trusted=True, settings=(), others=()):
    prefix = Path(shutil.which("code-server")).parents[1]
    entry = prefix / "share/code-server/out/node/entry.js"
    # conda-forge's wrapper would take the Node on PATH, under which extensions may never start.
    program = [prefix / "bin/node", entry] if entry.exists() else ["code-server"]
    program += [
        "--user-data-dir",
        home / "editor",
        "--extensions-dir",
        home / "extensions",
        "--config",
        home / "editor.yaml",
    ]
    (home / "editor.yaml").write_text("auth: none\n")
    for scope, values in (("User", _SETTINGS), ("Machine", dict(settings))):
        (home / "editor" / scope).mkdir(parents=True, exist_ok=True)
        (home / "editor" / scope / "settings.json").write_text(json.dumps(values))
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(home / "share")}
    subprocess.run(
        [*program, *(word for one in (vsix, *others) for word in ("--install-extension", one))],
        env=environment,
        check=True,
    )
    flags = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    if trusted:
        flags.append("--disable-workspace-trust")
    log = home / "editor.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*program, *flags], env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not (address := re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(90_000)
            expect.set_options(timeout=90_000)
            page.goto(f"{address[1]}/?folder={quote(str(folder))}")
            page.locator(".explorer-folders-view .monaco-list-row").first.wait_for()
            try:
                yield Workbench(page, home)
            finally:
                page.screenshot(path=home / "last.png")
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
