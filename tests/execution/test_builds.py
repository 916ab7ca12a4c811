"""Small projects under the real Maven and Gradle."""

import os
import re

from built import (
    HIGHEST,
    HIGHEST_CHECKS,
    JUNIT_4,
    NEWEST_JDK,
    SUBJECT,
    TEST,
    junit_test,
    leftovers,
    needs_junit,
    needs_new_jdk,
    other_test,
    subject,
)
from support import needs

pytestmark = needs_junit
MENDED = HIGHEST.replace("price < best", "price > best")
PARENT = "<parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent>"


def dependency(group, name, version):
    named = f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    return f"<dependency>{named}</dependency>"


JUPITER = dependency("org.junit.jupiter", "junit-jupiter-api", "5.14.4")


def pom(name, body="", needed="", surefire=""):
    versions = {"compiler": "3.14.0", "surefire": "3.5.4"}
    plugins = "".join(
        f"<plugin><artifactId>maven-{plugin}-plugin</artifactId><version>{version}</version>"
        f"<configuration>{surefire if plugin == 'surefire' else ''}</configuration></plugin>"
        for plugin, version in versions.items()
    )
    return (
        f"<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>{name}</artifactId>"
        f"<version>1</version>{body}<properties><maven.compiler.release>11</maven.compiler.release></properties>"
        f"<dependencies>{needed}</dependencies><build><plugins>{plugins}</plugins></build></project>"
    )


def two_modules(version):
    return {
        f"core/{SUBJECT}": subject(f"public {HIGHEST}"),
        f"app/{TEST}": junit_test(HIGHEST_CHECKS, version),
        ".gitignore": "target\nbuild\n",
    }


def without_the_tools(monkeypatch, tmp_path):
    """Whatever runs afterwards cannot have asked Maven or Gradle."""
    (folder := tmp_path / "broken").mkdir()
    for name in ("mvn", "gradle"):
        (folder / name).write_text("#!/bin/sh\necho '[ERROR] the tool was asked'; exit 1\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def mend(cli, project, temporary, *tests):
    ran = cli("fix", "--repo", project.root, *tests, "--apply", "--budget", 200)
    assert (ran.status, "passes 3 tests" in ran.out) == (0, True), ran.out + ran.err
    assert project.git("status", "--porcelain", "--ignored") == f"M core/{SUBJECT}"
    assert leftovers(temporary) == []
    return ran


def verify_across_modules(cli, project):
    """The working tree has the fix, and HEAD the bug."""
    ran = cli("verify", "--since", "HEAD", "--repo", project.root, "--json")
    assert (ran.status, ran.json["mended"]) == (0, ["shop.PricesTest#case1", "shop.PricesTest#case2"]), (
        ran.err
    )


@needs("mvn")
def test_maven_is_asked_once_until_a_build_file_changes(cli, project, temporary, tmp_path, monkeypatch):
    modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    surefire = "<reuseForks>false</reuseForks><excludes><exclude>**/Slow*</exclude></excludes>"
    files = {
        "pom.xml": pom("all", modules),
        "core/pom.xml": pom("core", PARENT),
        "core/src/main/java/module-info.java": "module shop { exports shop; }",
        "app/pom.xml": pom("app", PARENT, dependency("shop", "core", 1) + JUPITER, surefire),
        **{
            f"app/{path}": text
            for name in ("SlowTest", "OrderIT")
            for path, text in other_test(name, "fail();", 5).items()
        },
    }
    project.commit("Start", files | two_modules(5))
    ran = mend(cli, project, temporary, "--failing")
    assert "for each candidate" not in ran.err
    assert not re.search("SlowTest|OrderIT", ran.out)

    without_the_tools(monkeypatch, tmp_path)
    verify_across_modules(cli, project)
    project.write(f"app/{TEST}", junit_test([*HIGHEST_CHECKS, "assertEquals(1, Prices.highest(null));"], 5))
    ran = cli("verify", "--since", "HEAD", "--repo", project.root, "--json")
    assert (ran.status, ran.json["broken"]) == (1, ["shop.PricesTest#case3"])
    project.write("app/pom.xml", files["app/pom.xml"] + "\n")
    assert cli("fix", "--repo", project.root, "--junit", "PricesTest").is_refusal("the tool was asked")


@needs("mvn")
def test_the_build_takes_over_where_only_it_makes_the_test_fail(cli, project, temporary):
    in_module = "if (Prices.class.getModule().isNamed()) assertFalse(Prices.open());"
    files = {
        "pom.xml": pom("shop", needed=JUPITER.replace("</version>", "</version><scope>test</scope>")),
        "src/main/java/module-info.java": "module shop { }",
        SUBJECT: subject("static boolean open() { boolean open = true; return open; }"),
        TEST: junit_test([in_module], 5),
    }
    project.commit("Start", files)
    ran = cli("fix", project.root / SUBJECT, "--junit", "PricesTest", "--top", 1, "--budget", 45, "--json")
    assert "Maven ran the tests for each candidate" in ran.err
    assert [failure["test"] for failure in ran.json["failures"]] == ["shop.PricesTest#case0"]
    assert leftovers(temporary) == []


@needs("mvn")
def test_an_unlisted_pom_whose_tests_would_run_inside_maven(cli, project, temporary, tmp_path):
    outside = f'new java.io.File("{tmp_path}/ran").createNewFile();'
    files = {
        "pom.xml": pom("all", "<packaging>pom</packaging>"),
        "core/pom.xml": pom(
            "core", PARENT, dependency("junit", "junit", "4.13.2"), "<forkCount>0</forkCount>"
        ),
        f"core/{SUBJECT}": subject(HIGHEST),
        f"core/{TEST}": junit_test(HIGHEST_CHECKS),
        **{f"core/{path}": text for path, text in other_test("OtherTest", outside).items()},
    }
    project.commit("Start", files)
    mend(cli, project, temporary, "--junit", "PricesTest")
    assert not (tmp_path / "ran").exists()

    project.write(f"core/{TEST}", "package shop; class PricesTest { Missing field; }")
    refused = cli("fix", "--repo", project.root, "--junit", "PricesTest")
    assert refused.is_refusal(f"{project.root}/core/{TEST}:[1,34] cannot find symbol")


@needs("mvn")
def test_a_patch_of_a_resource_is_built_though_the_wrapper_cannot_download(cli, project, temporary):
    read = 'assertEquals(55, Prices.class.getResourceAsStream("/rate").read());'
    files = {
        "pom.xml": pom("shop", needed=JUPITER),
        "src/main/resources/rate": "7\n",
        SUBJECT: subject(MENDED),
        TEST: junit_test([read], 5),
    }
    project.write("mvnw", "#!/bin/sh\necho 'wget: Failed to fetch apache-maven-bin.zip'; exit 1\n").chmod(
        0o755
    )
    project.commit("Start", files)
    diff = "--- a/src/main/resources/rate\n+++ b/src/main/resources/rate\n@@ -1 +1 @@\n-7\n+8\n"
    ran = cli("verify", "-", "--repo", project.root, "--json", stdin=diff)
    assert (ran.status, ran.json["broken"], ran.json["complete"]) == (1, ["shop.PricesTest#case0"], True)


@needs("gradle")
@needs_new_jdk
def test_gradle_with_a_newer_toolchain_and_a_subproject_without_a_build_file(
    cli, project, temporary, tmp_path, monkeypatch
):
    jars = ", ".join(f"'{jar}'" for jar in JUNIT_4)
    version = next(word for word in NEWEST_JDK.name.split("-") if word.isdigit())
    files = {
        "settings.gradle": "include 'core', 'app'\n",
        "gradle.properties": f"org.gradle.java.installations.paths={NEWEST_JDK}\n",
        "build.gradle": f"""subprojects {{
            apply plugin: 'java'
            java.toolchain.languageVersion = JavaLanguageVersion.of({version})
        }}
        project(':app').dependencies {{
            implementation project(':core')
            testImplementation files({jars})
        }}
        """,
        "core/src/main/java/shop/New.java": "package shop; class New { void m() { int _ = 1; } }",
    }
    project.commit("Start", files | two_modules(4))
    ran = mend(cli, project, temporary, "--failing")
    assert "for each candidate" not in ran.err
    without_the_tools(monkeypatch, tmp_path)
    verify_across_modules(cli, project)
