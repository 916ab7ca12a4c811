"""What the fast path has to run as a plain JVM would."""

import os
import shutil

import pytest

from built import JARS, JUNIT_4, JUNIT_5, TEST, build, junit_test, needs_junit

pytestmark = needs_junit
TESTNG, H2 = [JARS / "testng.jar", JARS / "jcommander.jar"], JARS / "h2.jar"


@pytest.fixture
def best(cli, project):
    def run(classpath, *tests):
        ran = cli(
            "fix", "--repo", project.root, *(tests or ["--failing"]), "--classpath", classpath, "--json"
        )
        assert ran.status == 0, ran.err
        assert "price > best" in ran.json["patches"][0]["diff"].replace(">=", ">")
        return ran.json["patches"][0]["reason"]

    return run


@pytest.mark.skipif(not TESTNG[0].exists(), reason="not installed: testng")
def test_testng_with_a_data_provider(best, project):
    text = """package shop;
    import org.testng.annotations.*;
    public class PricesTest {
        int[] prices;
        @BeforeMethod public void setUp() { prices = new int[] {3, 0, 4}; }
        @DataProvider public Object[][] cases() { return new Object[][] {{9, 9}, {1, 4}}; }
        @Test(dataProvider = "cases") public void any(int middle, int highest) {
            prices[1] = middle;
            org.testng.Assert.assertEquals(Prices.highest(prices), highest);
        }
        @Test public void negative() {
            org.testng.Assert.assertEquals(Prices.highest(new int[] {-2, -5}), -2);
        }
    }"""
    assert (
        best(build(project, files={TEST: text}, jars=TESTNG), "--junit", "PricesTest#any") == "passes 3 tests"
    )


@pytest.mark.skipif(not H2.exists(), reason="not installed: libh2-java")
@pytest.mark.parametrize("keeps_tables", [False, True])
def test_a_database_in_memory_is_not_flaky(best, project, keeps_tables):
    address = "jdbc:h2:mem:shop" + ";DB_CLOSE_DELAY=-1" * keeps_tables
    check = f"""try (java.sql.Connection db = java.sql.DriverManager.getConnection("{address}")) {{
        db.createStatement().execute("create table price (cents int)");
        assertEquals(9, Prices.highest(new int[] {{3, 9, 4}}));
        assertEquals(-2, Prices.highest(new int[] {{-2, -5}}));
    }}"""
    options = "--junit", "PricesTest", "--budget", 40, "--top", 1
    assert best(build(project, checks=[check], jars=[H2]), *options).startswith("passes 1 test")


def test_system_resources_and_code_that_the_jdk_keeps(best, project):
    """A logger outlives a run, and its handler would go on calling the class of that run."""
    check = """assertNotNull(ClassLoader.getSystemResourceAsStream("rates.txt"));
        if (java.util.logging.Logger.getGlobal().getFilter() == null) {
            java.util.logging.Logger.getGlobal().setFilter(record -> Prices.highest(new int[] {3, 9, 4}) == 9
                && Prices.highest(new int[] {-2, -5}) == -2);
        }
        assertTrue(java.util.logging.Logger.getGlobal().getFilter().isLoggable(null));"""
    classpath = build(project, checks=[check])
    project.write("out/rates.txt", "7")
    assert best(classpath, "--junit", "PricesTest", "--budget", 40, "--top", 1).startswith("passes 1 test")


def test_inherited_junit_4_tests_beside_jupiter_from_gradles_cache(best, project, tmp_path):
    base = junit_test(["assertEquals(9, Prices.highest(new int[] {3, 9, 4}));"]).replace("PricesTest", "Base")
    files = {
        "src/test/java/shop/Base.java": base.replace("public class", "public abstract class"),
        TEST: "package shop; public class PricesTest extends Base { }",
        "src/test/java/shop/NewTest.java": junit_test(
            ["assertEquals(-2, Prices.highest(new int[] {-2, -5}));"], 5
        ).replace("PricesTest", "NewTest"),
    }
    build(project, files=files, jars=JUNIT_5)
    cached = {}
    for number, name in enumerate(
        ["jupiter-api", "jupiter-engine", "platform-commons", "platform-engine", "platform-launcher"]
    ):
        (folder := tmp_path / "files-2.1" / f"junit-{name}" / "1" / f"{number:040x}").mkdir(parents=True)
        cached[name] = shutil.copyfile(JARS / f"junit-{name}.jar", folder / f"junit-{name}-1.jar")
    others = [jar for jar in JUNIT_5 if not jar.name.startswith("junit")]
    entries = project.root / "out", *JUNIT_4, cached["jupiter-api"], cached["platform-commons"], *others
    assert best(os.pathsep.join(map(str, entries))) == "passes 2 tests"
