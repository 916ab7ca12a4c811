"""The classpath from Maven and from Gradle, each with two modules and no network."""

from pathlib import Path

import pytest

from built import HIGHEST, HIGHEST_CHECKS, JUNIT_4, SUBJECT, TEST, junit_test, leftovers, needs_junit, subject
from support import needs

pytestmark = needs_junit
DEBIAN = Path("/usr/share/maven-repo")
PLUGINS = DEBIAN / "org/apache/maven/plugins"


def pom(name, body):
    return (
        f"<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>{name}</artifactId>"
        f"<version>1</version>{body}</project>"
    )


def dependency(group, name, version):
    named = f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    return f"<dependency>{named}</dependency>"


def sources(version):
    return {
        f"core/{SUBJECT}": subject(f"public {HIGHEST}"),
        f"app/{TEST}": junit_test(HIGHEST_CHECKS, version),
    }


def mend(cli, project, temporary):
    ran = cli("fix", project.root / "core" / SUBJECT, "--junit", "shop.PricesTest", "--apply")
    assert (ran.status, "passes 3 tests" in ran.out) == (0, True), ran.err
    assert project.git("status", "--porcelain") == f"M core/{SUBJECT}"
    assert leftovers(temporary) == []


@needs("mvn")
@pytest.mark.skipif(
    not (PLUGINS / "maven-dependency-plugin").exists(), reason="not installed: Maven's plug-ins"
)
def test_maven(cli, project, temporary):
    names = (f"maven-{name}-plugin" for name in ("resources", "compiler", "dependency"))
    plugins = "".join(
        f"<plugin><artifactId>{name}</artifactId>"
        f"<version>{max(p.name for p in (PLUGINS / name).glob('*.*.*'))}</version></plugin>"
        for name in names
    )
    level = (
        "<maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>"
    )
    modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    parent = "<parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent>"
    needed = dependency("shop", "core", 1) + dependency("org.junit.jupiter", "junit-jupiter-api", "debian")
    files = {
        "pom.xml": pom(
            "all", f"{modules}<properties>{level}</properties><build><plugins>{plugins}</plugins></build>"
        ),
        "core/pom.xml": pom("core", parent),
        "app/pom.xml": pom("app", f"{parent}<dependencies>{needed}</dependencies>"),
        ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={DEBIAN}\n",
    }
    project.commit("Start", files | sources(5))
    mend(cli, project, temporary)
    project.write(f"app/{TEST}", "package shop; class PricesTest { Missing field; }")
    assert cli("fix", project.root / "core" / SUBJECT, "--junit", "shop.PricesTest").is_refusal(
        "cannot find symbol"
    )


@needs("gradle")
def test_gradle(cli, project, temporary, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "gradle"))
    jars = ", ".join(f"'{jar}'" for jar in JUNIT_4)
    java = "plugins { id 'java' }\njava.targetCompatibility = java.sourceCompatibility = '11'\n"
    files = {
        "settings.gradle": "include 'core', 'app'\n",
        "core/build.gradle": java,
        "app/build.gradle": java
        + f"dependencies {{ implementation project(':core'); testImplementation files({jars}) }}\n",
    }
    project.commit("Start", files | sources(4))
    mend(cli, project, temporary)
