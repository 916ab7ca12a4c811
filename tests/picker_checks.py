"""Checks that the editor applies nothing unseen. One test runs them in turn, in one editor session."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from playwright.sync_api import expect

from built import HIGHEST_CHECKS, SUBJECT, TEST, build
from support import in_class

AREA = "src/main/java/shop/Area.java"
AREA_TEXT = "package shop;\n" + in_class(
    "int area(int width, int height) {\n    return width + height;\n}", "class Area"
)
LLM_FIX = "Math.multiplyExact(width, height)"
MAX_KEYS = 1000


class _SlowAnswer(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.may_answer.wait()
        content = f"int area(int width, int height) {{ return {LLM_FIX}; }}"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def slow_llm():
    """An endpoint that answers only while `may_answer` is set, so that a test decides when a list fills."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _SlowAnswer) as server:
        server.address, server.may_answer = f"http://127.0.0.1:{server.server_port}", Event()
        server.may_answer.set()
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def _fix_failing_test(editor):
    editor.open_file("PricesTest.java")
    editor.click_line("case1")
    editor.command("bugsieve: Fix failing test")


@contextmanager
def _during_a_search(editor):
    """Suspends the server, so that the search cannot end before the block does."""
    server = editor.server_process()
    server.suspend()
    try:
        _fix_failing_test(editor)
        expect(editor.notification("Finding a fix")).to_be_visible()
        yield
    finally:
        server.resume()


def _expect_nothing_changed(editor):
    expect(editor.picker).to_be_hidden()
    expect(editor.page.locator(".tab.dirty")).to_have_count(0)


def typing_during_a_search_keeps_the_keyboard(editor, project):
    keyboard, before = editor.page.keyboard, (project.root / TEST).read_text()
    with _during_a_search(editor):
        keyboard.press("Control+End")
        keyboard.type("// during")
    expect(editor.notification("Show fixes")).to_be_visible()
    keyboard.type(" and after\n")
    editor.save_until(project.root / TEST, f"{before}// during and after\n")
    _expect_nothing_changed(editor)

    editor.command("Notifications: Show Notifications")  # by now the toast may have gone there
    editor.page.locator(".notifications-center").get_by_role("button", name="Show fixes").click()
    expect(editor.preview).to_contain_text(re.compile(r"price\s>=?\sbest"))
    keyboard.press("Escape")
    expect(editor.preview).to_be_hidden()


def fixes_outlive_escape_a_refusal_and_an_edit_elsewhere(editor, project):
    keyboard, path = editor.page.keyboard, project.root / SUBJECT
    before = path.read_text()

    def apply_first_fix():
        editor.command("bugsieve: Show fixes of the last search")
        editor.look_at_preview()
        keyboard.press("Enter")

    editor.open_file("Prices.java")
    editor.click_line("return best")
    keyboard.type("//")
    apply_first_fix()
    expect(editor.notification("not applied")).to_be_visible()
    keyboard.press("Control+Z")
    editor.save_until(path, before)

    keyboard.press("Control+Home")
    keyboard.type("\n\n")
    apply_first_fix()
    expect(editor.preview).to_be_hidden()
    expect(editor.page.locator(".view-line", has_text=re.compile(r"price\s>\sbest"))).to_be_visible()
    editor.save_until(path, "\n\n" + before.replace("price < best", "price > best"))
    keyboard.press("Control+Z")
    editor.save_until(path, f"\n\n{before}")


def keys_on_their_way_apply_nothing(editor):
    """VS Code does not tell an extension about keys in the search box, so the picker opens over them."""
    editor.command("Notifications: Clear All Notifications")
    with _during_a_search(editor):
        editor.page.keyboard.press("Control+Shift+F")
        expect(editor.page.locator(".search-view textarea").first).to_be_focused()
    for _ in range(MAX_KEYS):
        if editor.notification("Show fixes").is_visible():
            break
        editor.page.keyboard.press("Enter", delay=150)
    expect(editor.notification("Show fixes")).to_be_visible()
    _expect_nothing_changed(editor)


def a_terminal_keeps_the_keyboard(editor):
    keyboard, terminal = editor.page.keyboard, editor.page.locator(".xterm-helper-textarea")
    editor.command("Notifications: Clear All Notifications")
    editor.command("Terminal: Create New Terminal")
    expect(terminal).to_be_focused()
    keyboard.type("true\n")
    with _during_a_search(editor):
        terminal.focus()
    expect(editor.notification("Show fixes")).to_be_visible()
    expect(terminal).to_be_focused()
    editor.command("Terminal: Kill All Terminals")


def what_is_applied_is_what_the_preview_shows(editor, project, llm):
    page, path = editor.page, project.root / AREA
    llm_preview = re.compile("multiplyExact")

    @contextmanager
    def while_the_list_fills():
        llm.may_answer.clear()
        editor.click_line("return width")
        editor.command("bugsieve: Suggest fixes")
        expect(editor.picker.locator(".quick-input-box input")).to_have_attribute(
            "placeholder", re.compile("mutate")
        )
        yield
        llm.may_answer.set()
        expect(editor.choices.last).to_contain_text("Add the language model")
        expect(editor.choices.first).to_contain_text(LLM_FIX)

    def previewed_file():
        editor.look_at_preview()
        line = editor.preview.locator(".view-line", has_text="return").inner_text()
        return AREA_TEXT.replace("return width + height;", " ".join(line.split()))

    def expect_applied(text):
        assert text != AREA_TEXT
        expect(page.locator(".tab.dirty")).to_be_visible()
        editor.save_until(path, text)
        page.keyboard.press("Control+Z")
        editor.save_until(path, AREA_TEXT)

    editor.open_file("Area.java")
    with while_the_list_fills():
        expect(editor.highlighted).to_have_attribute("data-index", "0")
    expect(editor.preview).to_contain_text(llm_preview)
    expect(editor.highlighted).to_have_attribute("data-index", "0")
    editor.choices.nth(2).click()  # the first click on a row only shows its fix
    expect(editor.preview).not_to_contain_text(llm_preview)
    shown = previewed_file()
    expect(page.locator(".tab.dirty")).to_have_count(0)
    editor.choices.nth(2).click()
    expect_applied(shown)

    with while_the_list_fills():
        page.keyboard.press("ArrowDown")
        shown, label = previewed_file(), editor.highlighted.locator(".label-name").first.inner_text()
    expect(editor.highlighted).to_have_attribute("data-index", "2")
    expect(editor.highlighted).to_contain_text(label)
    assert previewed_file() == shown
    page.keyboard.type("multiplyExact")
    expect(editor.preview).to_contain_text(llm_preview)
    editor.look_at_preview()
    page.keyboard.press("Enter")
    expect_applied(AREA_TEXT.replace("width + height", LLM_FIX))


def only_a_click_lifts_the_confinement_and_only_once(editor, project, outside):
    outside.mkdir()
    write = f'new java.io.FileWriter("{outside}/written.txt").close();'
    build(project, checks=[write + check for check in HIGHEST_CHECKS])
    question = editor.notification("Random edits of your code would then run with your full rights")

    _fix_failing_test(editor)
    expect(question).to_contain_text("written.txt")
    editor.page.keyboard.press("Control+End")
    editor.page.keyboard.type("\n \n")
    expect(editor.page.locator(".tab.dirty")).to_be_visible()
    expect(question).to_be_visible()
    assert not any(outside.iterdir())

    editor.press_button("Run with my full rights")
    expect(editor.choices.first).to_contain_text("Prices.highest: passes 3 tests")
    editor.page.keyboard.press("Escape")
    (outside / "written.txt").unlink()

    _fix_failing_test(editor)
    editor.press_button("Cancel search")
    expect(question).to_be_hidden()
    assert not any(outside.iterdir())
