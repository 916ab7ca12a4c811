import re

import pytest

from bugsieve.localize.metrics import FixRanks, summarize
from bugsieve.localize.report import parse_report
from bugsieve.workspace.commits import Change, Commit
from bugsieve.workspace.decoding import to_text

TRACE = """java.lang.IllegalStateException: closed
\tat app//shop.pay.Gateway$Retry.lambda$run$0(Gateway.java:12) ~[shop.jar:1.0]
\tat java.base/java.lang.Thread.run(Thread.java:833)
Caused by: java.io.IOException
\tat shop.pay.Gateway$Link.<init>(Unknown Source)"""


@pytest.mark.parametrize(
    "text", [TRACE, " ".join(TRACE.split()), TRACE.replace("\n", "\r\n"), f"{{code}}{TRACE}{{code}}"]
)
def test_frames_survive_any_pasting(text):
    frames = parse_report(text).frames
    assert [frame[:3] for frame in frames] == [
        ("shop/pay/Gateway", "run", 12),
        ("java/lang/Thread", "run", 833),
        ("shop/pay/Gateway", "Link", 0),
    ]
    assert frames[1].trace < frames[2].trace


PLAIN = """java.lang.IllegalStateException: closed
\tat shop.pay.Gateway.charge(Gateway.java:12)
\tat shop.cart.Cart.pay(Cart.java:7)
Caused by: java.io.IOException: reset
\tat shop.pay.Link.send(Link.java:40)
\tat shop.pay.Gateway.charge(Gateway.java:10)
\t... 2 more"""


@pytest.mark.parametrize("trace", [PLAIN, PLAIN.replace("\t", "    "), "\n".join(PLAIN.split("\n")[:2])])
@pytest.mark.parametrize(
    "layout",
    [
        "03-04 10:11:12.1#  4100  4100 E AndroidRuntime: $",
        "03-04 10:11:12.1# E/AndroidRuntime( 4100): $",
        "2024-03-04 10:11:12.1# 4100-4100/com.shop E/AndroidRuntime: $",
        "  1709547072.1#  u0_a12  4100  4100 W System.err: $",
        "E/AndroidRuntime( 4100): $",
        "E/AndroidRuntime: $",
        "E( 4100: 4100) $",
        "E( 4100) $  (AndroidRuntime)",
        "[ 03-04 10:11:12.1#  4100: 4100 E/AndroidRuntime ]\n$",
        "2024-03-04 10:11:12.1#  4100-4100  System.err              com.shop              W  $",
        "2024-03-04T10:11:12.1#0000Z $",
        "[2024-03-04T10:11:#Z] $",
        "payment-service-1  | $",
        "\x1b[36mweb_1  |\x1b[0m $",
        "[pod/shop-5d8f7c9b4-x2x7q/app] 2024-03-04T10:11:12.1#Z $",
        "Mar 04 10:11:# prod-host java[812]: $",
        "[ERROR] $",
        "    [junit] $",
        "build (17)\tRun the tests\t2024-03-04T10:11:12.1#Z $",
        "> $",
        "> > $",
    ],
)
def test_a_prefix_on_each_line_changes_nothing(layout, trace):
    lines = [
        layout.replace("#", str(10 + row)).replace("$", line) for row, line in enumerate(trace.split("\n"))
    ]
    assert parse_report("\n".join(["It crashes", *lines])) == parse_report(f"It crashes\n{trace}")


@pytest.mark.parametrize(
    "layout",
    [
        "at {0}(org.shop:shop-core@@2.0.1:{2})",
        "at {0}(:com.shop.app@201817@20.18.17 (040700-3114):{2})",
        "at {0}(shop-core-2.0.jar:{2})",
        "at {0}(shop.core@2.0/{1}.java:{2})",
        "at app//{0}({1}.java:{2})",
        "at com.shop.loader/shop.core@2.0+build.7/{0}({1}.java:{2})",
        "at deployment.shop-backoffice-2.0-SNAPSHOT.war//{0}({1}.java:{2})",
        "at PluginClassLoader for shop-plugin//{0}({1}.java:{2})",
        "at {0}({1}.java:{2}) ~[shop-core-2.0.jar!/:2.0]",
        "at {0}({1}.java:{2})[77:org.shop.shop-core-bundle:2.0.1]",
        "at {0}({1}.java:{2}) ~[shop.jar%2357!/:?] {{re:mixin,pl:accesstransformer:B}}",
    ],
)
def test_a_frames_module_and_artifact_change_nothing(layout):
    decorated = re.sub(r"at (\S+)\((\w+)\.java:(\d+)\)", lambda frame: layout.format(*frame.groups()), PLAIN)
    assert parse_report(decorated) == parse_report(PLAIN)


def test_words_before_a_single_frame_are_kept():
    report = parse_report(
        "Refunds vanish\nThe debugger stops at shop.Cart.pay(Cart.java:7)\nin Java 1.6 (a.jar)"
    )
    assert "The debugger stops" in report.prose
    assert [frame.path for frame in report.frames] == ["shop/Cart"]


@pytest.mark.parametrize("filler", [" ", "*", "\t*", "#", "a", "a.", "a/", "(", "> ", "1 "])
def test_a_very_long_line_is_read(filler):
    """With a pattern that backtracks, this would take hours."""
    report = parse_report(f"Refunds vanish\n{filler * 90_000}x\n{PLAIN}")
    assert (report.title, len(report.frames)) == ("Refunds vanish", 4)


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16", "utf-32"])
def test_empty_text_is_read_without_a_warning(encoding, caplog):
    assert (to_text("".encode(encoding)), caplog.records) == ("", [])


def test_a_templates_boilerplate_is_dropped():
    report = parse_report(
        "\n### Describe the bug\nRefunds vanish\n<!-- search for duplicates -->\n- [x] I read the guide\n"
    )
    assert report.title == "Refunds vanish"
    assert report.prose.split() == ["Refunds", "vanish"]


def test_a_link_keeps_its_file_and_line():
    (link,) = parse_report("See https://example.com/a/b/blob/main/src/shop/Cart.java#L40-L42").links
    assert link.path.endswith("src/shop/Cart")
    assert link.line == 40


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["é", "±", "a\xa0b § c", "Le panier échoue à “Cart.add” … déjà vu", "Größe: 5 €\r\nat a.B.c(B.java:1)"],
)
def test_text_is_read_however_it_was_saved(text, encoding):
    assert to_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("message", "files", "is_fix"),
    [
        ("Fix NPE in the parser", 1, True),
        ("Add a parser", 1, False),
        ('Revert "Fix NPE in the parser"', 1, False),
        ("Fix formatting", 1, False),
        ("Fix licence headers", 2, False),
        ("Fix the build", 200, False),
        ("Merge the fix", 0, False),
    ],
)
def test_housekeeping_is_no_fix(message, files, is_fix):
    assert Commit("1", [], 0, message, [Change("M", "A.java", "A.java", "", "")] * files).is_fix == is_fix


def test_the_metrics():
    figures = summarize([FixRanks([1, 4], 2), FixRanks([8], 2), FixRanks([], 1)])
    assert list(figures.values()) == pytest.approx(
        [1 / 3, 1 / 3, 2 / 3, (0.75 + 1 / 16) / 3, (1 + 1 / 8) / 3]
    )
