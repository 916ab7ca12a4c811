"""Each bug is written `«wrong→right»`."""

import pytest

from bugsieve.java.source import Source
from bugsieve.repair.findings import Inspector
from bugsieve.repair.learners.pattern import RULES
from bugsieve.repair.suppression import suppression
from bugsieve.workspace.edits import apply
from rule_support import sides
from support import ROOT, in_class, last_method

BUGS = {
    "unclosed-file": [
        "void m(Properties p) { «p.load(new FileReader(f));→try (FileReader opened = new FileReader(f)) "
        "{ p.load(opened); }» }",
        "int m() throws IOException { «→try (»Reader in = new FileReader(f)«;→) {» return in.read(); «→} »}",
    ],
    "narrowed-difference": [
        "long time; int compareTo(A o) { return «(int) (time - o.time)→Long.compare(time, o.time)»; }"
    ],
    "locale-case": [
        'boolean m() { String s = of().toLowerCase(«→java.util.Locale.ROOT»); return s.contains("int"); }',
        'boolean m(String s) { return s.toLowerCase(«→java.util.Locale.ROOT»).equals("file"); }',
        'void m(String s) { switch (s.toUpperCase(«→java.util.Locale.ROOT»)) { case "INFO": a(); } }',
    ],
    "swallowed-failure": ["void m() { try { a(); fail(); } catch («Throwable→Exception» e) { } }"],
    "unchecked-equals": [
        "boolean equals(Object o) { «→if (!(o instanceof Box)) { return false; } »return ((Box) o).n == n; }"
    ],
    "log-arguments": [
        'void m(String name) { log.warn("no file {}: «→{}»", path, name); }',
        'void m(int n, Exception e) { LOG.error("try {} of«→ {}»", n, n + 1, e); }',
        'void m(String s) { logger.info("got {}"« +→,» s); }',
        'void m(String s, int n) { log.debug("{} is «%d→{}»", s, n); }',
        'void m(String s) { log.debug("{} done«{}→»", s); }',
    ],
    "format-arguments": [
        'String m(int a, int b) { return String.format("%d of«→ %s»", a, b); }',
        'String m(int a) { return String.format("%d«%s→»", a); }',
        'String m(String s) { return String.format("got «%d→%s»", s); }',
    ],
    "array-in-text": ['String m(int[] a) { return "got " + «a→java.util.Arrays.toString(a)»; }'],
    "text-before-test": ['String m(List<A> a) { return "size " + «→(»a == null ? 0 : a.size()«→)»; }'],
    "never-equal": [
        "boolean m(String s) { return s.equals(«'a'→String.valueOf('a')»); }",
        "Map<Long, A> byId; A m(int id) { return byId.get(«→(long) »id); }",
    ],
    "negative-abs": ["int m(A a, int n) { return Math.abs(a.hashCode()«) % n→ % n)»; }"],
    "impossible-mask": ["boolean m(int flags) { return (flags & 4) «== 1→!= 0»; }"],
    "impossible-case": ['boolean m(String s) { return s.toLowerCase().equals("«Yes→yes»"); }'],
    "widened-too-late": [
        "double m(int hits, int all) { return «→(double) »hits / all; }",
        "long m(int days) { long ms = days * «24→24L» * 3600 * 1000; return ms; }",
    ],
    "lost-break": ["void m(int k) { switch (k) { case 1: n = 5;«→ break;» case 2: n = 7; break; } }"],
    "changed-while-iterated": [
        "List<A> all = new ArrayList<>();"
        "void m() { for (A a : «all→new java.util.ArrayList<>(all)») all.remove(a); }"
    ],
    "late-null-check": [
        "boolean m(String s) { return «s.isEmpty() || s == null→s == null || s.isEmpty()»; }"
    ],
    "wrong-null-check": ["void m(A a, A b) { if (a != null) a.close(); if («a→b» != null) b.close(); }"],
    "null-goes-on": ['void m(File f) { if (f == null) { log.warn("none");«→ return;» } f.delete(); }'],
    "wrong-field": [
        "int low, high; int getLow() { return low; } int getHigh() { return «low→high»; }",
        "int low, high; void setLow(int n) { low = n; } void setHigh(int n) { this.«low→high» = n; }",
    ],
    "set-twice": ["int w, h; A(B b) { this.w = b.w; this.«w→h» = b.h; }"],
    "self-assignment": [
        "int n; void m(int n) { «n→this.n» = n; }",
        "int n; A(int n) { this.n = «this.n→n»; }",
        "int size; A(int sise) { this.size = «size→sise»; }",
        "int n; String s; void m(String t, int count) { n = «n→count»; }",
        "static int n; static void m(int n) { «n→A.n» = n; }",
    ],
    "off-by-one": [
        "void m(int[] a) { for (int i = 0; i «<=→<» a.length; i++) use(a[i]); }",
        "void m(List<A> all) { for (int k = 0; all.size() «>=→>» k; ++k) { use(all.get(k)); } }",
        "void m(String s) { int p = 0; while (p «<=→<» s.length()) { use(s.charAt(p)); p++; } }",
        "void m(String s) { int p = 0; while (p «<=→<» s.length() && s.charAt(p) == ' ') p++; }",
        "void m(int[] a) { int n = a.length; for (int i = 0; i «<=→<» n; i += 1) if (a[i] > 0) use(i); }",
        "int[] a; void m() { for (int i = 0; i «<=→<» this.a.length; i++) a[i] = 0; }",
        "void m(int[][] g, int r) { for (int c = 0; c «<=→<» g[r].length; c++) use(g[r][c]); }",
        "void m(B b) { for (int i = 0; i «<=→<» b.all().size(); i++) use(b.all().get(i)); }",
        "void m(int[] a) { for (int i = 0; i < «a.length + 1→a.length»; i++) use(a[i]); }",
        "void m(int[] a) { for (int i = 0; i < a.length«→ - 1»; i++) use(a[i], a[i + 1]); }",
        "void m(int[] a) { for (int i = «0→1»; i < a.length; i++) use(a[i] - a[i - 1]); }",
        "void m(int[] a) { for (int i = a.length«→ - 1»; i >= 0; i--) use(a[i]); }",
        "void m(int[] a) { for (int i = a.length - 1; i «>=→>» 0; i--) a[i] = a[i - 1]; }",
        "int m(int[] a) { return a[a.length«→ - 1»]; }",
        "A m(List<A> all) { return all.get(all.size()«→ - 1»); }",
        "char m(String s) { return s.charAt(s.length()«→ - 1»); }",
        "int m(int[] a, int i) { if (i < 0 || i «>→>=» a.length) throw new E(); return a[i]; }",
        "int m(int[] a, int i) { return i >= 0 && i «<=→<» a.length ? a[i] : 0; }",
    ],
    "useless-null-check": [
        "boolean m(String s) { return s != null «||→&&» s.equals(t); }",
        "boolean m(String s) { return null != s «||→&&» s.length() > 0; }",
        "boolean m(String s) { return s != null «||→&&» !s.isEmpty(); }",
        "boolean m(String s) { return s «!=→==» null || s.isEmpty(); }",
        "void m(String s) { if (s == null «&&→||» s.isEmpty()) return; use(s); }",
        "boolean m(int[] a) { return a «==→!=» null && a.length > 0; }",
        "void m(Reader r) { if (r «==→!=» null) { r.close(); } }",
    ],
    "unthrown-exception": [
        'void m(int n) { if (n < 0) { «→throw »new IllegalArgumentException("negative"); } use(n); }',
        "void m() { try { a(); } catch (E e) { «→throw »new java.io.IOError(e); } }",
        "void m(int n) { switch (n) { case 1: break; default: «→throw »new AssertionError(); } }",
        "void m() { «→throw »new UnsupportedOperationException(); }",
    ],
    "copied-operand": [
        "boolean m(int w, int h, int maxW, int maxH) { return w <= maxW && «w→h» <= maxH; }",
        "boolean m(int w, int h, int maxW, int maxH) { return w <= maxW && h <= «maxW→maxH»; }",
        "boolean m(int row, int col) { return row >= rows || «row→col» >= cols; }",
        "boolean m(int x, int y) { return x < width && «x→y» < height; }",
        "boolean m(String a, String b) { return a == null || «a→b» == null; }",
        "int x, y; boolean m(A o) { return x == o.x && y == o.«x→y»; }",
        "boolean m(A a, A b) { return a.getX().equals(b.getX()) && a.getY().equals(b.«getX→getY»()); }",
    ],
    "ignored-result": [
        "void m(String s) { «→s = »s.trim(); use(s); }",
        "BigDecimal sum; void m(BigDecimal n) { «→sum = »sum.add(n); }",
    ],
    "stray-semicolon": ["void m() { if (a)«;→» { b(); } }", "void m() {\n if (a)«;→»\n  b();\n}"],
    "lost-increment": ["void m(int i) { «i = →»i++; }"],
    "reversed-operator": ["void m(int i) { i «=+→+=» 2; }"],
    "assignment-as-condition": ["void m(boolean on) { if (on «=→==» true) a(); }"],
    "string-identity": ['boolean m(String s) { return «s != "a"→!"a".equals(s)»; }'],
    "boxed-identity": ["boolean m(Long a, Long b) { return «a == b→java.util.Objects.equals(a, b)»; }"],
    "nan-comparison": ["boolean m(double d) { return «d == Double.NaN→Double.isNaN(d)»; }"],
    "self-comparison": ["int n; boolean equals(Object o) { A that = (A) o; return n == «this.n→that.n»; }"],
    "impossible-condition": [
        "boolean m(char c) { return c != 'a' «||→&&» c != 'b'; }",
        "boolean m(K k) { return k == K.ONE «&&→||» k == K.TWO; }",
        "boolean m(int i, int[] a) { return i < 0 «&&→||» i >= a.length; }",
    ],
    "negative-size": ["boolean m(List<A> all) { return all.size() «>=→>» 0; }"],
    "rounded-too-late": ["double m(int n, int page) { return Math.ceil(«→(double) »n / page); }"],
    "truncated-fraction": ["double m(double x) { return «1→1.0» / 2 * x; }"],
    "constant-overflow": ["long m() { return «30→30L» * 24 * 3600 * 1000; }"],
    "shift-too-far": [
        "long m() { return «1→1L» << 40; }",
        "long m(byte[] b) { return «→(long) »(b[0] & 0xff) << 32; }",
    ],
    "truncated-random": ["int m(int n) { return (int) «→(»Math.random() * n«→)»; }"],
    "wrong-counter": [
        "void m() { for (int i = 0; i < n; i++) for (int j = 0; j < n; «i→j»++) a(); }",
        "void m() { for (int i = 0; i < n; i++) for (int j = 0; «i→j» < n; j++) a(); }",
    ],
    "wrong-direction": ["void m(int n) { for (int i = n - 1; i >= 0; i«++→--») a(i); }"],
    "array-as-object": [
        "boolean m(int[] a, int[] b) { return «a.equals(b)→java.util.Arrays.equals(a, b)»; }"
    ],
    "literal-as-regex": ['Object m(String s) { return s.split("«→\\\\»."); }'],
    "wrong-placeholder": ['String m(int n) { return String.format("«{}→%s» left", n); }'],
    "date-pattern": ['Object m() { return new SimpleDateFormat("«YYYY→yyyy»-MM-dd HH:«MM→mm»"); }'],
    "char-as-capacity": ["Object m() { return new StringBuilder(«'['→\"[\"»); }"],
    "locked-again": ["void m() { l.lock(); try { a(); } finally { l.«lock→unlock»(); } }"],
    "endless-recursion": ["int size; int getSize() { return «getSize()→size»; }"],
    "wrong-parameter": ["int w, h; A(int w, int h) { this.w = w; this.h = «w→h»; }"],
    "swapped-arguments": [
        "void log(A user, A key) { } void m(A user, A key) { log(«key, user→user, key»); }"
    ],
    "eager-null-check": ["boolean m(String s) { return s != null «&→&&» s.isEmpty(); }"],
}

LOOK_ALIKES = [
    'boolean m(String os) { return os.toLowerCase().contains("windows"); }',
    "void m(Loader p) throws Exception { p.load(new FileReader(f));Reader in = new FileReader(f); use(in); }",
    "int m() throws IOException { Reader in = new FileReader(f); int n = in.read(); in.close(); return n; }",
    "int n; int compareTo(A o) { return (int) (n - o.n); }",
    'boolean m(String s) { return s.toLowerCase().equals("true") || s.toUpperCase(locale).equals("INFO"); }',
    "void m() { try { a(); fail(); } catch (Throwable e) { check(e); } }",
    "boolean equals(Object o) { return o instanceof Box && ((Box) o).n == n; }",
    'void m(String s, IOException e) { log.warn("cannot read {}", s, e); log.warn("cannot {}", e); }',
    'void m(String s, Object[] all) { log.info("{} {}", all); log.info("{0}", s); log.info("%s", s); }',
    'String m(int n, Object[] all) { return String.format("%d%% %<d%n", n) + String.format("%s %s", all); }',
    'String m(int[] a) { return "got " + a[0] + a.length; }',
    'String m(String s) { return "got " + (s == null ? "" : s); }',
    "boolean m(List<String> all, Map<Long, A> ids, long id) { return all.get(0) == ids.get(id); }",
    "boolean m(IntMap<String> names, int id) { return names.get(id) == null; }",
    "int m(int a, int n) { return Math.abs(a) % n; }",
    "boolean m(int n) { return (n & 1) == 1 || (n & 3) == 1 || (n & 4) == 4; }",
    'boolean m(String s) { return s.toUpperCase().equals("A-1"); }',
    "double m(int a, int[] b) { double half = a / 2; return a / (double) b.length; }",
    "double m(String s) { return Math.ceil(((float) s.length()) / 2); }",
    "long m(int seconds, long days) { long ms = seconds * 1000; return days * 24 * 3600 * 1000; }",
    "void m(int k) { switch (k) { case 1: n = 5; case 2: n = n + 7; // on\n case 3: n = 2; } }",
    "List<A> all = new ArrayList<>(); void m() { for (A a : all) if (a.old) { all.remove(a); break; } }",
    "Set<A> all = ConcurrentHashMap.newKeySet(); void m() { for (A a : all) all.remove(a); }",
    "boolean m(String s, String t) { return s.isEmpty() && t != null; }",
    "void m(A a) { if (a != null) a.flush(); if (a != null) a.close(); }",
    'void m(File f) { if (f == null) { log.warn("none"); } if (f != null) f.delete(); }',
    "int low, high; int getHigh() { return low; }",
    "int w, h; void m(B b) { this.w = b.w; this.w = b.h; h = 0; }",
    "void m(List<A> all, StringBuilder text) { all.add(a); text.replace(0, 1, b); }",
    "void m(String s) { try { s.substring(4); } catch (E e) { fail(); } }",
    "void m() {\n while (next());\n done();\n}",
    "void m(int i, int j) { j = i++; i = ++i; i = +2; }",
    "void m(boolean on) { while (on = next()) a(); }",
    'boolean m(String s) { return s.intern() == "a"; }',
    "boolean m(Long a, Long b, long c) { return a == c || a == b || a.equals(b); }",
    "boolean m(double d) { return d != d || d == Double.MAX_VALUE; }",
    "double d; boolean equals(A o) { return d != d && o.d != o.d; }",
    "boolean m(R in, int k) { return in.read() == 1 && in.read() == 2 || k == FIRST && k == DEFAULT; }",
    "boolean m(Stream in) { return in.size() >= 0; }",
    "double m(int n, double page) { return Math.ceil(n / page) + n * 1 / 2; }",
    "long m(long n) { return 30L * 24 * 3600 * 1000 + (n << 40) + (n & 0xff) << 32; }",
    "int m(int n) { return (int) (Math.random() * n); }",
    "void m() { for (int i = 0; i < n; i++) for (int j = 0; i < n; j++) i += step(j); }",
    "void m() { for (int i = 0; i >= 0; i++) a(i); }",
    "boolean m(int[] a, Object b) { return a.equals(b); }",
    'Object m(String s, Splitter on) { return s.replaceAll(".", "*") + on.split("."); }',
    'String m(int n) { return String.format("{} holds %d", n); }',
    'Object m() { return new SimpleDateFormat("YYYY-ww"); }',
    "Object m() { return new StringBuilder(16).append('['); }",
    "void m() { l.unlock(); try { a(); } finally { l.lock(); } }",
    "int size; int getSize() { return inner.getSize(); }",
    "int w, h; A(int w, int h) { this.w = h; this.h = w; }",
    "void add(A left, A right) { } void m(A left, A right) { add(right, left); }",
    "boolean m(String s, String t) { return s != null & t.isEmpty(); }",
    "int n; void m(int n) { this.n = n; }",
    "void m(A o) { o.n = n; n += n; }",
    "void m(int n) { n = n; }",
    "int m(int n) { int s = 0; for (int i = 1; i <= n; i++) s += i; return s; }",
    "void m(int[] a) { for (int i = 1; i <= a.length; i++) use(a[i - 1]); }",
    "void m(int[] a, int[] sums) { for (int i = 0; i <= a.length; i++) sums[i] = 0; }",
    "void m(int[] a) { for (int i = 0; i <= a.length; i++) use(i == a.length ? 0 : a[i]); }",
    "void m(String s) { for (int i = 0; i <= s.length(); i++) { if (i == s.length()) break; "
    "use(s.charAt(i)); } }",
    "void m(String s) { for (int i = 0; i <= s.length(); i++) use(s.substring(i)); }",
    "void m(Map<Integer, A> all) { for (int i = 0; i <= all.size(); i++) use(all.get(i)); }",
    "void m(B row) { for (int i = 1; i <= row.size(); i++) use(row.get(i)); }",
    "void m(int[] a) { int n = a.length; n--; for (int i = 0; i <= n; i++) use(a[i]); }",
    "void m(int[] a) { int n = a.length; a = copy(a, n + 1); a[n] = 0; }",
    "A m(List<A> all) { int n = all.size(); all.add(x); return all.get(n); }",
    "void m(int[] a) { for (int i = 0; i < a.length; i += 2) use(a[i], a[i + 1]); }",
    'void m(String[] a) { for (int i = 0; i < a.length; i++) if (a[i].equals("-o")) use(a[i + 1]); }',
    "void m(int[] a) { for (int i = 0; i < a.length; i++) if (i > 0) use(a[i - 1]); }",
    "void m(int[] a) { for (int i = a.length; --i >= 0;) use(a[i]); }",
    "void m(int[] a) { for (int i = a.length; i > 0; i--) use(a[i - 1]); }",
    "boolean m(String s) { return s == null || s.isEmpty(); }",
    "boolean m(String s, String t) { return s != null || t.isEmpty(); }",
    "boolean m(String s) { return s != null || (s = next()) != null && s.isEmpty(); }",
    "void m(A a) { if (a == null) { a = new A(); a.start(); } }",
    "A a; void m() { if (a == null) { create(); a.start(); } }",
    "void m() { E e = new IllegalStateException(); log(new Exception()); }",
    "@Test void m() { try { new ParseException(null); fail(); } catch (E e) { } }",
    'A() { new LibraryException(""); }',
    "E m(int n) { return switch (n) { default -> new IOException(); }; }",
    "boolean m(int x, int low, int high) { return x >= low && x <= high; }",
    "boolean m(int w, int h, int maxW, int maxH) { return w <= maxW && w <= maxH && h > 0; }",
    "boolean m(int kind, int unused) { return kind != first && kind != second; }",
    "int id, parent; boolean m(A o) { return id == o.id || parent == o.id; }",
]


def findings(text, header="class A", **settings):
    return [one.fix or one for one in Inspector(**settings).inspect(last_method(text, header)).findings]


@pytest.mark.parametrize(("rule", "text"), [(rule, text) for rule, texts in BUGS.items() for text in texts])
def test_a_bug_gets_its_fix_and_the_fix_no_finding(rule, text):
    wrong, right = sides(text)
    assert [(fix.rule, fix.fixed) for fix in findings(wrong)] == [(rule, last_method(right).data)]
    assert findings(right) == []


def test_a_stream_of_files_gets_a_try():
    (fix,) = findings(
        "long m() { return Files.list(p).count(); }",
        "import java.nio.file.*; import java.util.stream.*; class A",
    )
    assert fix.fixed == b"long m() { try (Stream<Path> opened = Files.list(p)) { return opened.count(); } }"


def test_every_rule_is_tested_and_in_the_manual():
    manual = (ROOT / "docs" / "rules.md").read_text()
    assert {rule.name for rule in RULES} == set(BUGS) == {rule for rule in BUGS if f"| `{rule}` |" in manual}


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_correct_code_is_left_alone(text):
    assert findings(text) == []


def test_a_very_long_chain_of_branches_is_read():
    chain = " else ".join(f"if (x == {n}) return;" for n in range(1100))
    assert [fix.rule for fix in findings(f"void m(int x) {{ {chain} new Error(); }}")] == [
        "unthrown-exception"
    ]


def test_a_bug_in_an_anonymous_class_is_found_once():
    source = Source(in_class("void m() { new B() { int n; void set(int n) { n = n; } }; }").encode())
    assert [len(Inspector().inspect(method).findings) for method in source.methods] == [0, 1]


BUG = "void m() { new Error(); }"


@pytest.mark.parametrize(
    "present",
    ["", '@SuppressWarnings("unchecked")', '@SuppressWarnings(value = {"a", "b"})', "@SuppressWarnings({})"],
)
def test_the_suppression_silences_a_method(present):
    method = last_method(f"{present} {BUG}")
    silenced = apply(method.data, suppression(method)).decode()
    assert findings(f"{present} {BUG}")
    assert not last_method(silenced).broken
    assert silenced.count("@SuppressWarnings") == 1
    assert findings(silenced) == []


def test_a_class_or_a_setting_silences_too():
    assert findings(BUG, '@SuppressWarnings("bugsieve") class A') == []
    assert findings(BUG, '@javax.annotation.Generated("x") class A') == []
    assert findings(BUG, disabled_rules=("unthrown-exception",)) == []
