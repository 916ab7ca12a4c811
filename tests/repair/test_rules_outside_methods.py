"""Code outside methods gets its findings and fixes in `check`, in `fix` and in an editor's document."""

from bugsieve.api import Workspace
from bugsieve.api.apply import apply_patch
from bugsieve.api.check import check
from bugsieve.api.document import Document
from bugsieve.api.suggest import suggest
from bugsieve.java.source import Source
from rule_support import sides
from support import needs

WRONG, RIGHT = sides(
    """enum Plan {
    LARGE(«4→4L» * 1024 * 1024 * 1024);
    final StringBuilder text = new StringBuilder(«'['→"["»);
    static boolean odd;
    static { odd = «Math.sqrt(-1) == Double.NaN→Double.isNaN(Math.sqrt(-1))»; }
    Plan(long bytes) { }
}
"""
)


def no_progress(*_):
    pass


def saved(tmp_path, text):
    (path := tmp_path / "Plan.java").write_text(text)
    return path


def test_methods_are_still_only_methods():
    source = Source(WRONG.encode())
    assert [one.name for one in source.methods] == ["Plan"]
    assert [one.name for one in source.initializers] == ["LARGE", "text", "static initializer"]


def test_check_finds_and_fixes_them(tmp_path):
    path = saved(tmp_path, WRONG)
    result = check([path], None, Workspace(), no_progress)
    findings = [finding for method in result.methods for finding in method.findings]
    assert ([finding.line for finding in findings], result.checked) == ([2, 3, 5], 1)
    for finding in findings:
        apply_patch(finding.fix.patch, Workspace())
    assert path.read_text() == RIGHT


def test_fix_takes_the_line_of_a_field(tmp_path):
    result = suggest(saved(tmp_path, WRONG), 3, 3, Workspace(), no_progress)
    assert [(patch.rule, patch.is_accepted) for patch in result.patches] == [("char-as-capacity", True)]


@needs("javac")
def test_a_fix_that_javac_rejects_is_withheld(tmp_path):
    text = "class Plan { static { int java = 1; Long a = Long.getLong(null), b = a; boolean is = a == b; } }"
    (method,) = check([saved(tmp_path, text)], None, Workspace(), no_progress).methods
    assert [(one.rule, one.fix) for one in method.findings] == [("boxed-identity", None)]


def test_a_document_shows_them_and_can_silence_a_field(tmp_path):
    path = saved(tmp_path, WRONG)
    document = Document(path, WRONG.encode(), Workspace())
    assert [finding.line for finding in document.findings()] == [2, 3, 5]
    apply_patch(document.suppression(document.findings()[1].span[0]), Workspace())
    assert [one.line for one in Document(path, path.read_bytes(), Workspace(), document).findings()] == [2, 6]


def test_a_document_drops_a_finding_that_another_method_refutes(tmp_path):
    text = "class Plan { int n; int getN() { return n; } boolean m() { return getN() == 1 && getN() == 2; } }"
    document = Document(path := saved(tmp_path, text), text.encode(), Workspace())
    assert len(document.findings()) == 1
    assert Document(path, text.replace("n; } b", "n++; } b").encode(), Workspace(), document).findings() == []


def test_check_sees_the_other_classes_of_the_package(tmp_path):
    path = saved(tmp_path, "class Plan { int pages = (int) Math.ceil(7 / 3); }")
    assert check([path], None, Workspace(), no_progress).methods
    (tmp_path / "Math.java").write_text("class Math { static int ceil(int n) { return n; } }")
    assert check([path], None, Workspace(), no_progress).methods == []
