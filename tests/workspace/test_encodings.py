"""Sources in the encoding that the build or the editor declares."""

import pytest

from bugsieve.workspace.build_settings import declared_java_level
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.state import Workspace
from built import SUBJECT, build, needs_junit, subject
from support import in_class

TEXT = in_class('int n; void set(int n) { log("表示能"); n = n; }')
COMPILER = "<plugin><artifactId>maven-compiler-plugin</artifactId><configuration>{}</configuration></plugin>"


@pytest.mark.parametrize(
    ("encoding", "name", "declaration"),
    [
        ("shift_jis", "pom.xml", "<project.build.sourceEncoding>Shift_JIS</project.build.sourceEncoding>"),
        ("cp932", "pom.xml", "<e>windows-31j</e>" + COMPILER.format("<encoding>${e}</encoding>")),
        ("gbk", "build.gradle", "// options.encoding = 'UTF-8'\ncompileJava.options.encoding = 'GBK'"),
        ("gbk", "build.gradle.kts", 'tasks.withType<JavaCompile> { options.encoding = "GBK" }'),
        ("cp932", "build.xml", '<javac srcdir="src"\n encoding="MS932"/>'),
        ("shift_jis", ".vscode/settings.json", '{"files.encoding": "shiftjis"}'),
        ("gbk", ".settings/org.eclipse.core.resources.prefs", "encoding/<project>=GBK"),
        ("big5", "bugsieve.toml", 'encoding = "Big5"'),
    ],
)
def test_a_declared_encoding_gives_the_same_finding_and_fix(project, cli, encoding, name, declaration):
    project.commit("Start", {name: declaration, "core/src/A.java": TEXT.encode(encoding)})
    (method,) = cli("check", project.root, "--json").json["methods"]
    assert method["fixes"][0]["fixed"] == 'void set(int n) { log("表示能"); this.n = n; }'
    assert cli("fix", project.root / "core/src/A.java", "--top", 1, "--apply").status == 0
    assert (project.root / "core/src/A.java").read_bytes() == TEXT.replace("n = n", "this.n = n").encode(
        encoding
    )


def test_a_file_that_cannot_be_read_is_named(project, cli):
    path = project.write("A.java", TEXT.encode("shift_jis"))
    project.write("B.java", "class B { void m( {{ ((")
    said = cli("check", project.root).err
    assert f"{path}: cannot be parsed; it is not UTF-8" in said and "B.java" in said
    assert cli("fix", path).is_refusal("`encoding` in bugsieve.toml")
    project.write("bugsieve.toml", 'encoding = "klingon"')
    assert cli("fix", path).is_refusal("the encoding klingon is unknown")


def test_the_editors_encoding_reads_a_closed_file_but_not_one_in_utf_8(project):
    legacy, modern = project.write("A.java", TEXT.encode("gbk")), project.write("B.java", TEXT)
    workspace = Workspace({"encoding": "gbk"})
    assert workspace.read(legacy).data == workspace.read(modern).data == TEXT.encode()


def test_a_character_that_the_encoding_lacks_is_written_as_an_escape(project):
    project.write("build.gradle", "options.encoding = 'ISO-8859-1'")
    file = Workspace().read(project.write("A.java", '""'))
    assert file.edited([TextEdit(1, 1, "é🧾".encode())]).saved == b'"\xe9\\ud83e\\uddfe"'


@pytest.mark.parametrize(
    ("name", "text", "level"),
    [
        ("pom.xml", "<maven.compiler.source>1.8</maven.compiler.source>", 8),
        ("pom.xml", "<!-- <java.version>8</java.version> --><java.version>17</java.version>", 17),
        ("pom.xml", "<v>11</v>" + COMPILER.format("<release>${v}</release>"), 11),
        ("pom.xml", COMPILER.format("") + "<source>src/generated</source>", None),
        ("build.gradle", "sourceCompatibility = JavaVersion.VERSION_1_8", 8),
        ("build.gradle", "java { sourceCompatibility = '11' }", 11),
        ("build.gradle.kts", "languageVersion.set(JavaLanguageVersion.of(21))\noptions.release.set(17)", 17),
    ],
)
def test_the_java_level_of_the_build(project, name, text, level):
    project.write(name, text)
    assert declared_java_level(project.write("core/src/A.java", "")) == level


class TestSearch:
    pytestmark = needs_junit

    def test_literals_stay_whole_or_the_search_says_why_not(self, project, cli):
        text = subject('static String mark(int n) { return n < 0 ? "中文" : "-"; }')
        cases = (("\\u4e2d\\u6587", 1), ("-", -1), ("-", 0), ("\\u4e2d\\u6587", 7))
        checks = [f'assertEquals("{said}", Prices.mark({n}));' for said, n in cases]
        classpath = build(
            project, checks=checks, files={SUBJECT: text.encode("gbk")}, options=["-encoding", "GBK"]
        )
        command = "fix", project.root / SUBJECT, "--junit", "PricesTest", "--classpath", classpath, "--apply"
        assert cli(*command).is_refusal("its literals cannot be read")
        project.write("bugsieve.toml", 'encoding = "GBK"')
        assert cli(*command).status == 0
        assert (project.root / SUBJECT).read_bytes() == text.replace("n < 0", "n > 0").encode("gbk")
