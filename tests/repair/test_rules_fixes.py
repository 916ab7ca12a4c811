"""A fix is offered only where it is safe. A sure bug without one is still a finding."""

import pytest

from rule_support import findings, fixed, sides

WITHOUT_FIX = [
    ("unthrown-exception", "void m(int n) { if (n < 0) new java.io.IOException(); }"),
    ("unthrown-exception", "void m() throws IOException { run(() -> { if (c) new IOException(); }); }"),
    ("unthrown-exception", "void m() { if (c) new VendorException(); }"),
    ("unthrown-exception", "int m(int n) { if (n < 0) { new Error(); return 0; } return n; }"),
    ("constant-overflow", "int m() { int bytes = 3 * 1024 * 1024 * 1024; return bytes; }"),
    ("constant-overflow", "void m() { buffer.limit(3 * 1024 * 1024 * 1024); }"),
    ("shift-too-far", "int m(int n) { return n << 40; }"),
    ("truncated-fraction", "int m(int n) { return 3 / 4 * n; }"),
    ("truncated-random", "Long m(long n) { return (int) Math.random() * n; }"),
    ("ignored-result", "String m(final String s) { s.trim(); return s; }"),
    ("ignored-result", "void m(String s) { s.trim(); run(() -> use(s)); }"),
    ("ignored-result", "void m(BigDecimal n) { n.setScale(2); use(n); }"),
    ("endless-recursion", "int depth() { return depth(); }"),
    ("endless-recursion", "long size; int getSize() { return getSize(); }"),
    ("self-assignment", "int n; void m() { this.n = this.n; }"),
    ("self-assignment", "String n; void m(int n) { n = n; }"),
    ("self-assignment", "final int n; A(int n) { this(); n = n; }"),
    ("text-before-test", 'void m(A a) { out.limit("size " + a == null ? 0 : 1); }'),
    ("self-comparison", "int n; boolean equals(Other o) { return n == this.n; }"),
    ("assignment-as-condition", "void m() { boolean on; if (on = true) a(); }"),
    ("off-by-one", "void m(List<A> all) { all.set(all.size(), x); }"),
    ("off-by-one", "void m(int[] a) { for (int i = 0; i <= a.length; i++) { bar(); if (loud) use(a[i]); } }"),
    (
        "off-by-one",
        "void m(int[] a) { for (int i = 0; i <= a.length; i++) try { a[i]++; } catch (Exception e) { } }",
    ),
    ("never-equal", "Map<Integer, A> all; A m(long id) { return all.get(id); }"),
    ("never-equal", "Map<Long, A> all; A m(String id) { return all.get(id); }"),
    ("nan-comparison", "boolean m(Object o) { return o == Double.NaN; }"),
    ("impossible-mask", "boolean m(int n) { return (n & 6) == 1; }"),
    ("narrowed-difference", "long n; int compareTo(A o) { return (int) (n - o.weight()); }"),
    ("locale-case", 'void m(String s) { String low = s.toLowerCase(); if (low.equals("file")) show(low); }'),
    ("array-as-object", "boolean m(int[] a, long[] b) { return a.equals(b); }"),
    ("array-as-object", "String m(char[] password) { return password.toString(); }"),
    ("log-arguments", 'void m(String s) { log.info("{} of {} done", s); }'),
    ("log-arguments", 'void m(Exception e) { log.info("failed: {}" + e); }'),
    ("format-arguments", 'String m() { return String.format("100% done"); }'),
    ("format-arguments", 'String m() { return String.format("%" + "s"); }'),
    ("text-before-test", 'int m(A a) { return "size " + a == null ? 0 : 1; }'),
    ("useless-null-check", "void m(A a) { if (a == null) throw new E(a.name()); }"),
    ("null-goes-on", 'int m(File f) { if (f == null) { log.warn("none"); } f.delete(); return 1; }'),
    ("null-goes-on", 'void m(A a) { while (n > 0) { if (a == null) { log.warn("no"); } a.run(); n--; } }'),
    ("late-null-check", "boolean m(String s) {\n return s.isEmpty()\n // never set\n || s == null;\n}"),
    ("string-identity", 'boolean m(String s) { return s /* the mode */ == "a"; }'),
    ("lost-break", "int m(int k) { switch (k) { case 1: n = 5; default: n = 7; return n; } }"),
    ("changed-while-iterated", "List<A> l = new ArrayList<>(); void m() { for (A a : l) l.remove(0); }"),
    ("swallowed-failure", "void m() { try { assertSorted(a); fail(); } catch (Throwable e) { } }"),
    ("unchecked-equals", "boolean equals(Object o) { return (int) o == n; }"),
    ("set-twice", "int w; final int h = 1; void m(int w, int h) { this.w = w; this.w = h; }"),
    ("unclosed-file", "long m() { return on ? Files.list(p).count() : 0; }"),
    ("unclosed-file", "void m() { use(create(p), Files.list(p).count()); }"),
    ("unclosed-file", "void m(int k) { switch (k) { default -> Files.list(p).forEach(this::use); } }"),
    (
        "unclosed-file",
        "void m() throws FileNotFoundException { var in = new FileReader(f); in.ready(); }",
    ),
]

FIXES = [
    "final int n; A(int n) { «n→this.n» = n; }",
    "void m() throws IOException { «→throw »new FileNotFoundException(); }",
    "float m(float x) { return «1→1.0f» / 2 * x; }",
    "double m(double x) { return Math.pow(x, «1→1.0» / 3); }",
    "void m() throws Exception { Thread.sleep(«30→30L» * 24 * 3600 * 1000); }",
    "boolean m(double d) { return «d == Float.NaN→Double.isNaN(d)»; }",
    "boolean m(String s) { return on && «s == null | s.isEmpty()→(s == null || s.isEmpty())»; }",
    "boolean m(A a) { return on && «(a.x || b) && a != null→a != null && (a.x || b)»; }",
    'void m(int a) { System.out.printf("got«→ %s»%n", a); }',
    'String m(String s) { return s.replaceAll("«→\\\\».", "/"); }',
    "void m() { for (int i = 0; i < n; i++)«;→» { a(); } }",
    "void m(Iterator<A> it) { while (it.hasNext())«;→» { use(it.next()); } }",
    "void m(List<A> l) { int n = l.size(); for (int i = 0; i «<=→<» n; i++) out.add(l.get(i)); }",
    'void m(List<A> l) { for (A a : l) { if (a == null) { log.warn("no");«→ continue;» } a.run(); } }',
    "static int w, h; static void setW(int n) { w = n; } static void setH(int n) { «w→A.h» = n; }",
    # Each comment stays beside its code.
    "boolean m(String s) {\n  return «s.isEmpty() // nothing typed→s == null // never set»\n"
    "    || «s == null; // never set→s.isEmpty(); // nothing typed»\n}",
    "void m(A a) {\r\n  if («a.on && // lit→a != null &&»\r\n    «a != null) {→a.on) { // lit»\r\n  }\r\n}",
    "boolean m(A a) { return «/* lit */ a.on && a != null→a != null && /* lit */ a.on»; }",
    "boolean equals(Object o) {\n«→  if (!(o instanceof Box)) {\n    return false;\n  }\n»"
    "  // by number\n  return ((Box) o).n == n;\n}",
    # Code outside methods.
    "static final long MONTH = «30→30L» * 24 * 3600 * 1000;",
    "final StringBuilder text = new StringBuilder(«'['→\"[\"»);",
    "static { odd = «d == Double.NaN→Double.isNaN(d)»; }",
    "int[] a; { for (int i = 0; i «<=→<» a.length; i++) a[i] = 1; }",
    "Predicate<String> isEmpty = s -> s == null «&&→||» s.isEmpty();",
    'interface I { Format DAY = new SimpleDateFormat("«YYYY→yyyy»-MM-dd"); }',
    "enum Size { BIG(«4→4L» * 1024 * 1024 * 1024); Size(long bytes) { } }",
    "Object o = new Object() { long month = «30→30L» * 24 * 3600 * 1000; };",
]


@pytest.mark.parametrize(("rule", "text"), WITHOUT_FIX)
def test_a_sure_bug_without_a_safe_fix_is_a_finding(rule, text):
    assert findings(text) == [(rule, None)]


@pytest.mark.parametrize("text", FIXES)
def test_a_fix_suits_the_code_around_it(text):
    wrong, right = sides(text)
    assert fixed(wrong) == right
    assert findings(right) == []


@pytest.mark.parametrize(
    ("guard", "test"),
    [("isOn(p) &&", "if (!isOn(p)) { return false; }"), ("a || b ||", "if (a || b) { return true; }")],
)
def test_a_guard_still_runs_before_the_file_is_opened(guard, test):
    header = "import java.nio.file.*; import java.util.stream.*; class A"
    assert fixed(f"boolean m() {{ return {guard} Files.list(p).count() > 0; }}", header) == (
        f"boolean m() {{ {test} try (Stream<Path> opened = Files.list(p)) {{ return opened.count() > 0; }} }}"
    )
