import pytest

from bugsieve.errors import InputError
from bugsieve.localize.issue_exports import read_export
from bugsieve.localize.issues import Issue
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


@pytest.mark.parametrize("delimiter", ",;\t")
def test_jiras_csv(delimiter):
    rows = [
        ["Summary", "Issue key", "Labels", "Labels", "Created", "Description"],
        ["Slow", "SHOP-7", "", "", "02/Jan/70 12:00 AM", '"a, b;\r\n""c"""'],
    ]
    (issue,) = read_export("Exported today\r\n" + "".join(delimiter.join(row) + "\r\n" for row in rows))
    assert (issue.key, issue.title, issue.body) == ("SHOP-7", "Slow", 'a, b;\r\n"c"')
    assert issue.created


def test_the_json_of_gh():
    text = '[{"number": 3, "title": "Slow", "body": null, "createdAt": "1970-01-02T00:00:00Z", "id": 1}]'
    assert read_export(text) == [Issue("#3", "Slow", "", 86_400)]


@pytest.mark.parametrize(
    "text", ["", "a,b\n1,2", '[{"title": "no number"}]', "[", 'Issue key,Summary\nA-1,"cut off']
)
def test_any_other_export_is_refused(text):
    with pytest.raises(InputError):
        read_export(text)


def test_the_metrics():
    figures = summarize([FixRanks([1, 4], 2), FixRanks([8], 2), FixRanks([], 1)])
    assert list(figures.values()) == pytest.approx(
        [1 / 3, 1 / 3, 2 / 3, (0.75 + 1 / 16) / 3, (1 + 1 / 8) / 3]
    )
