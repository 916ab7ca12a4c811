"""The repair model's text. Adapters are trained on exactly this."""

import pytest

from bugsieve.inference.lm.prompt import Prompt
from support import last_method

STACK = """abstract class Stack extends Pile {
    private int[] items = {};
    int size;
    abstract void push(int item, String... notes);

    int last(java.util.List<String> log) {
        /* It may be
         * empty. */
        for (int i=0; i<size; i++) { log.add( "" + i ); }
        switch (size) {
          case 0 : return -1;  // nothing
        }
        return items[size]
            + new int[] {1, 2}[0];
    }
}"""


def test_the_prompt_shows_the_class_the_report_and_lettered_statements():
    assert Prompt(last_method(STACK), report="Off by\none").text().splitlines() == [
        "class Stack extends Pile",
        "int size",
        "int[] items",
        "void push(int, ...)",
        "Report: Off by one",
        "",
        "a int last(java.util.List<String> log) {",
        " // It may be empty.",
        "b for (int i = 0; i < size; i++) {",
        'c log.add("" + i);',
        "d }",
        "e switch (size) {",
        "f case 0:",
        " // nothing",
        "g return -1;",
        "h }",
        "i return items[size] + new int[] { 1, 2 }[0];",
        "j }",
        "Fix:",
    ]


@pytest.mark.parametrize(
    ("old", "new", "answer"),
    [
        ("i<size", "i<=size", "b for (int i = 0; i <= size; i++) {\nc."),
        ("switch", "size--; log.clear(); switch", "e size--;\n log.clear();\ne."),
        ('log.add( "" + i );', "", "c\nd."),
        ("return -1;", "if (size < 0) { return -1; }", "g if (size < 0) {\ng\nh }\nh."),
    ],
)
def test_an_answer_says_a_fix_and_gives_it_back(old, new, answer):
    prompt, fixed = Prompt(last_method(STACK)), last_method(STACK.replace(old, new)).words
    assert prompt.answer(fixed) == answer
    assert prompt.words_after(answer) == fixed


@pytest.mark.parametrize("answer", ["", "c\nd", "d\nc.", "c\nZ.", "c log.add(;\nd.", "g\nh\nc\nd.", "Sure!"])
def test_what_is_no_answer_gives_no_fix(answer):
    assert Prompt(last_method(STACK)).words_after(answer) is None


def test_a_long_method_is_seen_through_a_window():
    text = "class A { void run() {" + "".join(f"step({number});" for number in range(200)) + "} }"
    method = last_method(text)
    prompt = Prompt(method, method.words.index("100"))
    assert prompt.text().startswith("class A\n\n void run() {\n ...\na step(75);\n")
    assert prompt.text().endswith("Y step(125);\nZ ...\nFix:\n")
    near, far = (last_method(text.replace(call, "(-1)")).words for call in ("(125)", "(126)"))
    assert prompt.words_after(prompt.answer(near)) == near
    assert prompt.answer(far) is None
