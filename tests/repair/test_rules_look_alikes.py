"""Correct code that resembles each rule's bug, and must get no finding."""

import pytest

from bugsieve.repair.learners.pattern import RULES
from rule_support import findings

LOOK_ALIKES = {
    "widened-too-late": [
        "double m(int x, int step) { double steps = x / step; return steps * step; }",
        "double m(int n, int per) { double fullBoxes = n / per; return fullBoxes; }",
        "double m(int n, int per) { return (n + per - 1) / per; }",
        "double m(int n, int d) { if (n % d != 0) throw new E(); return n / d; }",
        "double m(int n, int d) { return (double) (n / d); }",
        "double m(int n, int d) { return n / d; /* rounds down */ }",
        "class V { double size() { return 1; } } double m(V a, V b) { return a.size() / b.size(); }",
        "double m(B b, int n) { return b.velocity().length() / n; }",
        "long m(int x) { long h = x * 1103515245; return h; }",
        "long m(long time) { int ms = (int) (time % 1000); long ns = ms * 1000000; return ns; }",
        "long m(int ms) { if (ms >= 1000) throw new E(); return ms * 1000000; }",
    ],
    "rounded-too-late": [
        "double m(int x, int step) { return Math.ceil(x / step) * step + x % step; }",
        "int m(int rows, int per) { return (int) Math.ceil((rows + per - 1) / per); }",
        "int m(int bits) { return (int) Math.ceil((bits + 7) / 8); }",
        "static class Math { } int m(int a) { return Math.ceil(a / 2); }",
        "Rounder Math; int m(int a, int b) { return Math.ceil(a / b); }",
    ],
    "truncated-fraction": [
        "boolean m() { return 1 / 2 == 0; }",
        "int m() { int n = 1 / 2; return n; }",
        "int m(int n) { return (5 / 8) + n; }",
        "void m(int k) { switch (k) { case 1 / 2: a(); } }",
    ],
    "constant-overflow": [
        "int m() { return 2 * 1024 * 1024 * 1024 - 1; }",
        "long m() { return -(2 * 1024 * 1024 * 1024); }",
        "int m(int n) { return n & 2 * 1024 * 1024 * 1024; }",
        "int m() { return 1103515245 * 31; }",
        "int m() { return (int) (3 * 1024 * 1024 * 1024); }",
    ],
    "shift-too-far": [
        "int m(int n) { return n << 33; /* the distance wraps */ }",
        "int n; long m() { long n = 1; return n << 40; }",
        "class B { long n; } int n; void m() { new B() { long get() { return n << 40; } }; }",
        "long n; long m(Object o) { if (o instanceof Integer n) { a(n); } return n << 40; }",
    ],
    "truncated-random": ["static class Math { } int m(int n) { return (int) Math.random() * n; }"],
    "off-by-one": [
        "A m(List<A> seen) { int n = seen.size(); service.run(); return seen.get(n); }",
        "A m(RankList all) { return all.get(all.size()); }",
        "interface List<T> { } A m(List<A> all) { return all.get(all.size()); }",
        "char m(Buffer text) { return text.charAt(text.length()); }",
        "A m(List<A> all) { int n = all.size(); pad(all); return all.get(n); }",
        "A m(List<A> all) { int n = all.size(); List<A> same = all; same.add(x); return all.get(n); }",
        "A m(List<A> all) { int n = all.size(); var it = all.listIterator(); it.add(x); return all.get(n); }",
        "A m(List<A> all) { Runnable r = () -> all.add(x); int n = all.size(); r.run(); return all.get(n); }",
        "private int[] a; void twice() { a = copy(a); } void m() { int n = a.length; twice(); a[n] = 1; }",
        "void m(List<A> l) { int n = l.size(); for (int i = 0; i <= n; i++) { use(l.get(i)); l.add(x); } }",
        "void m(List<Integer> all) { Integer n = all.size(); all.remove(n); }",
        "void m(int[][] g, int r) { int n = g[r].length; r++; use(g[r][n]); }",
        "int m(Deque<int[]> q) { return q.pop()[q.pop().length]; }",
        "void m() { var all = new HashMap<>(); for (int i = 0; i <= all.size(); i++) use(all.get(i)); }",
        "Map<Integer, A> all() { return x; } void m(A b) { for (int i = 0; i <= b.all().size(); i++) "
        "use(b.all().get(i)); }",
        "void m(int[] a) { for (int i = 0; i <= a.length; i++) { bar(); if (a.length - i > 0) use(a[i]); } }",
        "void m(int[] a, int left) { for (int i = 0; i <= a.length; i++) { if (left-- > 0) use(a[i]); } }",
        "void m(int[] a) { for (int i = 0; i <= a.length; i++) { if (it.hasNext()) use(a[i]); } }",
        "void m(int[] a) { boolean top = true; for (int i = a.length; i >= 0; i--) { "
        "if (top) { top = false; } else { use(a[i]); } } }",
        "void m(List<A> all, int i, boolean adds) { if (i > all.size()) throw new E(); "
        "if (!adds) all.remove(i); else all.add(i, x); }",
        "int at; void step() { at--; } int m(int[] a) { if (at > a.length) return 0; step(); return a[at]; }",
        "void m(int[] a) { try { for (int i = 0; i <= a.length; i++) use(a[i]); } "
        "catch (ArrayIndexOutOfBoundsException e) { done(); } }",
        "void m(List<A> all) { int n = all.size(); later(() -> all.get(n)); all.add(x); }",
    ],
    "string-identity": [
        'boolean m(String s) { if (s == "a") return true; return "a".equalsIgnoreCase(s); }',
        'boolean m(boolean on) { String mode = on ? "a" : "b"; return mode == "a"; }',
        'static final String MODE = "a"; boolean m() { return MODE == "b"; }',
        'static final String UNSET = new String(""); boolean m(String s) { return s == ""; }',
        'boolean m(Object marker) { return marker == "end"; }',
        'boolean isSameInstance(String s) { return s == "a"; }',
    ],
    "boxed-identity": [
        "boolean m(Long a, Long b) { return a == b || a.longValue() == b.longValue(); }",
        "int m(Long a, Long b) { return a == b ? 0 : a.compareTo(b); }",
        "boolean m(Long a, Long b) { if (a == null || b == null) return a == b; return near(a, b); }",
        "static final Integer NONE = new Integer(-1); boolean m(Integer n) { return n == NONE; }",
        "static class Long { } boolean m(Long a, Long b) { return a == b; }",
        "<Long> boolean m(Long a, Long b) { return a == b; }",
        "boolean m(acme.Long a, acme.Long b) { return a == b; }",
        "boolean m() { Integer a = 1, b = 1; return a == b; }",
    ],
    "nan-comparison": [
        "enum Double { NaN } boolean m(Double d) { return d == Double.NaN; }",
        "boolean m() { return Double.NaN != Double.NaN; }",
    ],
    "self-comparison": [
        "double d; boolean equals(A o) { return d == d ? d == o.d : o.d != o.d; }",
        "volatile int n; boolean equals(A o) { return n == n; }",
        "int n; boolean equals(A o) { int n = o.n; return n == this.n; }",
    ],
    "impossible-condition": [
        "boolean m(ByteBuffer in) { return in.get() == 1 && in.get() == 2; }",
        "boolean m(Lexer in) { return in.getNextChar() != 'a' || in.getNextChar() != 'b'; }",
        "int at; int getCode() { return at++; } boolean m() { return getCode() == 1 && getCode() == 2; }",
        "boolean m(Tickets t) { return t.issue() == 1 && t.issue() == 2; }",
        "volatile int state; boolean m() { return state == 1 && state == 2; }",
        "interface K { int ONE = 1, UNO = 1; } boolean m(int k) { return k == K.ONE && k == K.UNO; }",
        "boolean m(Level l) { return l == Level.DEFAULT && l == Level.INFO; }",
        "boolean m(char c, long n) { return c == 'a' && c == '\\u0061' || (n == 1_0 && n == 10L); }",
        "boolean m(double d) { return d >= 0 || d < 10; }",
        "boolean m(int i, Gap g) { return i < 0 && i >= g.size(); }",
    ],
    "negative-size": [
        "boolean m(LazyList all) { return all.size() >= 0; }",
        "boolean m(String s) { return s.length() >= 0 && s.length() <= 9; }",
        'void m(List<A> all) { if (all.size() < 0) throw new IllegalStateException("overflow"); }',
    ],
    "swallowed-failure": ["void fail() { n++; } void m() { try { a(); fail(); } catch (Throwable e) { } }"],
    "unchecked-equals": [
        "boolean equals(Object o) { return isWildcard() || ((Box) o).n == n; }",
        "/** @throws ClassCastException for others */ boolean equals(Object o) { return ((A) o).n == n; }",
        "<Key> boolean equals(Object o) { return same((Key) o); }",
        "boolean equals(Object o) { return this == (Object) o; }",
    ],
    "lost-break": [
        "int n; void m(int k) { switch (k) { case 0: n = 9; case 1: n = view.getLevel(); } }",
        "int n; int next() { return n + 1; } "
        "void m(int k) { switch (k) { case 0: n = 9; case 1: n = next(); } }",
        "int n; void m(int k) { switch (k) { case 0: n = 9; case 1: n = rule.apply(this); } }",
        "void m(int k, int b) { switch (k) { case 2: b = in.read(); case 1: b = in.read(); } }",
        "void m(int k, int n) { try { switch (k) { case 0: n = 9; case 1: n = parse(); } } catch (E e) { } }",
        "volatile int n; void m(int k) { switch (k) { case 0: n = 9; case 1: n = 7; } }",
        "void m(int k) { switch (k) { case 0: n = 9; case 1: /* and on */ n = 7; } }",
    ],
    "changed-while-iterated": [
        "List<A> l = new ArrayList<>(); void m() { for (A a : l) { l.remove(a); System.exit(1); } }",
        "void m() { List<A> l = new ArrayList<>(); l = new CopyOnWriteArrayList<>(l); "
        "for (A a : l) l.remove(a); }",
        "class HashSet<T> { } void m() { var all = new HashSet<A>(); for (A a : all) all.remove(a); }",
        "List<A> all = new ArrayList<>(); "
        "void m() { out: for (;;) for (A a : all) { all.remove(a); continue out; } }",
        "List<A> all = new ArrayList<>() { }; void m() { for (A a : all) all.remove(a); }",
    ],
    "narrowed-difference": [
        "static int compare(long a, long b) { return (int) (a - b); }",
        "long nanos; int compareTo(A o) { return (int) (nanos - o.nanos); }",
        "double x; int compareTo(A o) { return (int) (x - o.x); /* within 1 they count as equal */ }",
    ],
    "locale-case": [
        'boolean m(Word w) { return w.toLowerCase().equals("file"); }',
        'void m(String s) { switch (s.toLowerCase()) { case "izmir": case "çorum": a(); } }',
        '/** In the user\'s locale. */ boolean m(String s) { return s.toLowerCase().equals("file"); }',
    ],
    "never-equal": [
        "class String { } boolean m(String s) { return s.equals('a'); }",
        "class Map<K, V> { } Map<Long, A> all; A m(int id) { return all.get(id); }",
        "Map<Long, A> all = new TreeMap<>(byValue); A m(int id) { return all.get(id); }",
        "void m(String s) { assertFalse(s.equals(1)); }",
    ],
    "negative-abs": [
        "int m(A a) { return Math.abs(a.hashCode()) % 16; }",
        "int m(A a, int n) { return Safe.abs(a.hashCode()) % n; }",
        "int m(Dice dice, int n) { return Math.abs(dice.nextInt()) % n; }",
    ],
    "impossible-mask": ["boolean m(int n) { return (n & 0b11) == 1 || (n >> 2 & 0x1) == 1; }"],
    "impossible-case": [
        'boolean m(String s) { return "AEU aeu".contains(s.toLowerCase()); }',
        'boolean m(Name n) { return n.toLowerCase().equals("Yes"); }',
        'boolean m(String s) { return Names.toLowerCase(s).equals("Yes"); }',
    ],
    "copied-operand": [
        "boolean m(int size, int scale) { return size < maxWidth && size < maxHeight; }",
        "boolean m(int x, int unusedY) { return x < width && x < height; }",
        "int start, end; boolean m(A o) { return start == o.start && end == o.start; }",
        "int w, h; boolean m(Tile o) { return w == o.w && h == o.w; }",
        "boolean m(Gate a, Gate b) { return a.isOpen() && a.toggle() && a.isOpen(); }",
        "boolean m(int x) { int y; return x < width && x < height; }",
        "void m(int x, int y) { new B() { boolean in() { use(y); return x < width && x < height; } }; }",
    ],
    "unclosed-file": [
        "int m() throws IOException { Reader in = new ConfigReader(new FileReader(f)); return in.read(); }",
        "int m(FileDescriptor fd) throws IOException { Reader in = new FileReader(fd); return in.read(); }",
        "void m() throws IOException { Writer out = new FileWriter(f); out.append(s).close(); }",
        "class Properties { } void m(Properties p) { p.load(new FileReader(f)); }",
        "class Files { } long m() { return Files.list(p).count(); }",
    ],
    "array-as-object": [
        "int[] a; int hashCode() { return a.hashCode(); } boolean m(int[] b) { return a.equals(b); }",
        "boolean m(int[] a, int[] b) { return a.equals(b) || Arrays.equals(a, b); }",
        "int[] a; boolean m(List<List<A>> all) { for (var a : all) return a.equals(a); return true; }",
    ],
    "literal-as-regex": [
        'String m(String s) { return s.replaceAll(".", "•") + s.replaceAll(".", "_"); }',
        'String m(String s, String mark) { return s.replaceAll(".", mark); }',
        'String[] letters(String s) { return s.split("|"); }',
        'class String { } Object m(String s) { return s.split("."); }',
    ],
    "wrong-placeholder": ['static class String { } Object m(int n) { return String.format("{} left", n); }'],
    "date-pattern": [
        "Object m() { return new SimpleDateFormat(\"'YYYY-MM-DD:' yyyy\"); }",
        'Object m() { return Template.ofPattern("YYYY-MM-DD"); }',
        'Object m() { return DateTimeFormatter.ofPattern("yyyy-MM-DDD"); }',
        'Object m() { return new SimpleDateFormat("mm HH:MM"); }',
        'Object weekStart() { return new SimpleDateFormat("YYYY-MM"); }',
    ],
    "char-as-capacity": ["class StringBuilder { } Object m() { return new StringBuilder('['); }"],
    "locked-again": [
        "void m(Door d) { d.lock(); try { d.open(); } finally { d.lock(); } }",
        "void pause() { l.unlock(); } void m() { l.lock(); try { pause(); } finally { l.lock(); } }",
        "void m() { l.lock(); try { handOver(l); } finally { l.lock(); } }",
    ],
    "endless-recursion": [
        "int size; void overflow() { overflow(); }",
        "void a() { try { m(); } catch (StackOverflowError e) { } } void m() { m(); }",
    ],
    "wrong-parameter": [
        "int w, h; /** @param h is ignored */ A(int w, int h) { this.w = w; this.h = w; }",
        "int w, h; @Deprecated A(int w, int h) { this.w = w; this.h = w; }",
        "List<A> a; List<B> b; A(List<A> a, List<B> b) { this.a = a; this.b = a; }",
    ],
    "swapped-arguments": [
        "void pay(A payer, A payee) { } void m(A payer, A payee) { pay(payee, payer); }",
        "void log(A user, A key) { } void m(A user, A key) { log(/* user= */ key, /* key= */ user); }",
        "void log(A user, A key) { } void undo(A user, A key) { log(key, user); }",
        "void span(int big, int tiny) { } void m(int big, int tiny) { if (big < tiny) span(tiny, big); }",
        "void move(A fromBank, A toBank) { } void m(A fromBank, A toBank) { move(toBank, fromBank); }",
    ],
    "wrong-field": [
        "int w, h; int getW() { return h; } int getH() { return w; }",
        "int w, h; int getW() { return w; } int rawH() { return h; } int getH() { return w; }",
        "int w, h; void setW(int n) { w = n; } void setH(int n) { w = h; }",
    ],
    "set-twice": [
        "int w, h; void m(int h) { this.w = h; this.w = 2 * w; }",
        "int w, h; void m(int h) { this.w = h; this.w = measure().w; }",
        "volatile int w; int h; void m(int w, int h) { this.w = h; this.w = w; }",
        "int w, h; void m(int w, int h) { if (c) this.w = w; else this.w = h; }",
    ],
    "log-arguments": [
        'void m(int n) { log.info("sent {}", n, kv("to", town), kv("by", van)); }',
        'interface Fault { } void m(int n, Fault why) { log.error("no {}", n, why); }',
        'class Bad extends RuntimeException { } void m(int n, Bad why) { log.error("no {}", n, why); }',
        'void m(int n, BadRequest why) { log.error("no {}", n, why); }',
        'class Logger { } Logger log; void m(int n) { log.warn("no {}", n, n); }',
        'void m(int n) { dialog.error("no {}", n, n); }',
        'void m(int n) { log.info("\\\\\\\\{} {}", n, n); }',
        'Object[] both() { return x; } void m() { log.info("{} {} {}", n, both()); }',
    ],
    "format-arguments": [
        'static class String { } Object m(int a, int b) { return String.format("%d of", a, b); }',
        'String m(int a) { return String.format("\\u0025d", a); }',
        'void m() { try { String.format("%s"); } catch (IllegalFormatException e) { a(); } }',
        'String m(List<A> all) { return String.format("none", all.toArray()); }',
    ],
    "array-in-text": [
        'String identity(int[] a) { return "at " + a; }',
        'int[] a; String m(List<A> all) { return all.map(a -> "got " + a); }',
    ],
    "text-before-test": ['String m(String s) { return ("a" + s) == null ? "" : s; }'],
    "null-goes-on": [
        "class Log { void error(String s) { throw new E(); } } Log log; "
        'void m(File f) { if (f == null) { log.error("none"); } f.delete(); }',
        'void m(File f) { if (f == null) { log.warn("none"); } later(() -> f.delete()); }',
        'void m(File f) { if (f == null) { log.warn("none"); } use(f = other(), f.getName()); }',
        'void m(File f) { if (f == null) { log.warn("none"); } else f.delete(); }',
    ],
    "late-null-check": [
        "volatile String s; boolean m() { return s.isEmpty() || s == null; }",
        "A a; boolean m() { return a.isDone() && step() && a != null; }",
        "static boolean isOn() { return on; } boolean m(A a) { return a.isOn() && a != null; }",
    ],
    "wrong-null-check": [
        "int b; void m(A o) { if (o.a != null) setA(o.a); if (o.a != null) setB(o.b); }",
        "void m(String a, String end) { if (a != null) out.add(a); if (a != null) out.add(end); }",
        "void m(A a) { if (a != null) a.flush(); if (a != null) Cache.flush(); }",
        "void m(A a, Log b) { if (a != null) a.flush(); if (a != null) b.flush(); }",
        "void m(A a, A b) { if (a != null) a.stop(); if (a != null) b.start(); }",
    ],
    "useless-null-check": [
        "static A of(int n) { return x; } A m(A a) { return a == null ? a.of(1) : a; }",
        "volatile A a; void m() { if (a == null) { while (!ready) { } a.run(); } }",
        "void m(A a) { if (a == null) for (int i = 0; i < 3; i++) { if (i > 0) a.run(); a = next(); } }",
        "void m(A[] all, int i) { if (all[i] == null) { i++; all[i].run(); } }",
        "void m(Ref r) { if (r.get() == null) r.get().run(); }",
        "void m(A a) { try { if (a == null) a.hashCode(); } catch (NullPointerException e) { b(); } }",
    ],
    "eager-null-check": [
        "boolean m(String s) { return s != null & log(s == null ? 0 : s.length()); }",
        "boolean m(String s) { return s == null | later(() -> s.length()); }",
        "boolean m(String s) { return s != null & use(s = next(), s.length()); }",
    ],
    "wrong-counter": [
        "void m() { for (int i = 0; i < 9; i++) for (int j = 0; i < n; j++) if (done(j)) break; }",
        "void m(int n) { for (int i = 0; i < 9; i++) for (int j = 0; i < n; j++) n--; }",
        "void m(List<A> q) { for (int i = 0; i < 9; i++) for (int j = 0; j < q.size(); i++) q.remove(0); }",
        "void m() { for (int i = 0; i < 9; i++) for (int j = 0; j < 5 - i; i++) a(); }",
    ],
    "wrong-direction": [
        "void m(int start) { for (int i = start; i >= 0; i++) a(i); }",
        "void m(byte n) { for (byte b = n; b >= 0; b++) a(b); }",
        "void m(int n) { for (int i = n; i >= 0; i++) if (bad(i)) throw new E(); }",
        "void m(int n) { out: for (;;) for (int i = n; i >= 0; i++) if (bad(i)) continue out; }",
        "void m(int n) { for (int i = 0; i < n; i--) n -= 2; }",
    ],
    "ignored-result": [
        "BigDecimal m(BigDecimal sum) { sum.setScale(2, RoundingMode.UNNECESSARY); return sum; }",
        "BigDecimal m(BigDecimal sum) throws ArithmeticException { sum.divide(n); return sum; }",
        "String requireLength(String s) { s.substring(4); return s; }",
        "class BigDecimal { } void m(BigDecimal sum) { sum.add(n); use(sum); }",
        "void m(String s) { s.trim(); /* a null check */ use(s); }",
    ],
    "stray-semicolon": [
        "void m() { while (numbers.next() != 0); { a(); } }",
        "void m(int i) { for (i = 0; a[i] != 0; i++); { use(i); } }",
        "void m(int sum) { for (int i = 0; i < n; sum += i++); { use(sum); } }",
        "volatile boolean ready; void m() { while (!ready); { ready = false; } }",
        "void m(Thread t) { while (t.isAlive()); { use(result); } }",
        "void m() { if (a) for (int i = 0; i < n; i++); else { b(); } }",
        "void m() {\n if (a())\n  ;\n { b(); }\n}",
    ],
    "lost-increment": ["void m(int[] a, int k) { a[k++] = a[k++]++; a[next()] = a[next()]++; }"],
    "reversed-operator": [
        "void m(int d) { if (up) d =+ 1; else d =- 1; }",
        "int m(int n) { int d; d =+ n; return d; }",
        "void m(Object code, char c) { code =+ c; }",
    ],
    "assignment-as-condition": ["void m(boolean on) { if ((on = true)) a(); }"],
    "self-assignment": [
        "volatile int[] all; void m() { all[0] = 1; all = all; }",
        "record R(int n) { R { n = n; } }",
        "int n; void m(int count) { n = n; /* no-op */ }",
    ],
    "unthrown-exception": [
        "class FieldError { } void m(int n) { if (n < 0) new FieldError(all); }",
        "void m(int n) { if (n < 0) new FormError(form); }",
        "class LoggedException extends RuntimeException { LoggedException() { log(this); } } "
        "void m(int n) { if (n < 0) new LoggedException(); }",
        "void warmUp() { new IllegalStateException(); }",
    ],
}


@pytest.mark.parametrize("text", [text for texts in LOOK_ALIKES.values() for text in texts])
def test_correct_code_gets_no_finding(text):
    assert findings(text) == []


def test_every_rule_has_a_look_alike():
    assert set(LOOK_ALIKES) == {rule.name for rule in RULES}
