package bugsieve;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** Runs tests once, and says for each what happened. */
final class Runner {
    private static final int MOST_THREADS = 64;
    private static final int MOST_FRAMES = 40;
    private static final int LONGEST_MESSAGE = 300;
    private static final int FIRST_ID = 8;

    private final Classes classes = (Classes) ClassLoader.getSystemClassLoader();
    private final List<String> adapters;
    private final List<Framework> frameworks = new ArrayList<>();
    private final byte[] tick;

    /** Sets of classes that a run can have in place of the classpath's. */
    private final Map<String, Map<String, byte[]>> layers = new HashMap<>();

    /** The fields are the adapters' names, and then their classes. */
    Runner(List<String> fields) throws IOException {
        adapters = List.of(fields.get(0).split(" "));
        classes.adapters = decode(fields.subList(1, fields.size()));
        try (InputStream in = Runner.class.getResourceAsStream("Tick.class")) {
            tick = in.readAllBytes();
        }
    }

    private static Map<String, byte[]> decode(List<String> fields) {
        Map<String, byte[]> decoded = new HashMap<>();
        for (int i = 0; i < fields.size(); i += 2) {
            decoded.put(fields.get(i), Base64.getDecoder().decode(fields.get(i + 1)));
        }
        return decoded;
    }

    void keep(String layer, List<String> fields) {
        layers.put(layer, decode(fields));
    }

    /**
     * The fields are the test classes, the layers, the candidate, the variant of the tests, how many places have
     * probes, a test's limits in ticks and milliseconds, whether it is this JVM's only run, and the ids to run. The
     * answer is the JVM's state, the classes used, the places reached after the last test, and the tests.
     */
    List<String> run(List<String> fields) throws ReflectiveOperationException {
        Map<String, byte[]> shadows = new HashMap<>();
        for (String layer : fields.get(1).split(" ")) {
            shadows.putAll(layers.getOrDefault(layer, Map.of()));
        }
        boolean isOnlyRun = !fields.get(7).isEmpty();
        if (!isOnlyRun) {
            shadows.put("bugsieve.Tick", tick);
        }
        ClassLoader loader = classes.begin(shadows, isOnlyRun);
        Probe.loader = isOnlyRun ? Tick.class.getClassLoader() : loader;
        Probe.isStale = false;
        Probe.chosen = Integer.parseInt(fields.get(2));
        Probe.variant = Integer.parseInt(fields.get(3));
        Report report = new Report(Integer.parseInt(fields.get(4)), Long.parseLong(fields.get(5)),
                Long.parseLong(fields.get(6)));
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            List<Class<?>> tests = new ArrayList<>();
            for (String name : fields.get(0).split(" ")) {
                tests.add(loader.loadClass(name));
            }
            for (Framework framework : frameworks()) {
                framework.run(tests, new LinkedHashSet<>(fields.subList(FIRST_ID, fields.size())), report);
            }
        } finally {
            System.setProperties(properties);
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
        }
        List<String> answer = new ArrayList<>();
        Runtime memory = Runtime.getRuntime();
        boolean isFull = memory.totalMemory() - memory.freeMemory() > memory.maxMemory() * 0.8;
        answer.add(Probe.isStale ? "stale" : isFull || Thread.activeCount() > MOST_THREADS ? "worn" : "");
        answer.add(report.places == 0 ? "" : String.join(" ", classes.used));
        answer.add(report.takeReached());
        answer.addAll(report.tests);
        return answer;
    }

    /** They start within the first run, since the project may have listeners of its own for them. */
    private List<Framework> frameworks() throws ReflectiveOperationException {
        for (String adapter : adapters.subList(frameworks.size(), adapters.size())) {
            frameworks.add((Framework) classes.loadClass("bugsieve." + adapter).getConstructor().newInstance());
        }
        return frameworks;
    }

    private static final class Report implements Framework.Listener {
        final List<String> tests = new ArrayList<>();
        final int places;
        private long milliseconds;

        /** A test's time includes the set-up before it. */
        private long began = System.nanoTime();

        Report(int places, long ticks, long milliseconds) {
            this.places = places;
            this.milliseconds = milliseconds;
            Probe.mostTicks = ticks;
            Probe.ranOut = false;
            Probe.reached = new boolean[places];
            Probe.ticks = 0;
            started();
        }

        /** With probes, each test is of interest. A candidate that ran out stays so. */
        @Override
        public void started() {
            Probe.deadline = System.nanoTime() + milliseconds * 1_000_000;
            Probe.ranOut &= places == 0;
        }

        @Override
        public synchronized void finished(String id, String name, Throwable failure) {
            boolean timedOut = failure != null && failure.getClass().getName().matches(".*Time(d?)[oO]ut.*");
            boolean endless = Probe.ranOut || timedOut;
            boolean runaway = endless || failure instanceof OutOfMemoryError;
            if (timedOut) {
                Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().matches("Time-limited test|junit-.*timeout.*|TestNG-method.*"))
                        .forEach(Probe.ABANDONED::add);
            }
            if (endless) {
                milliseconds = Math.min(milliseconds, 300);
            }
            String took = runaway ? "0 0" : Probe.ticks + " " + (System.nanoTime() - began) / 1_000_000;
            String message = endless ? "it does not finish" : failure == null ? "" : failure.toString();
            tests.addAll(List.of(id, name, message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)),
                    took, takeReached(), places == 0 ? "" : frames(failure)));
            began = System.nanoTime();
            Probe.ticks = 0;
            started();
        }

        String takeReached() {
            StringBuilder reached = new StringBuilder();
            for (int place = 0; place < places; place++) {
                reached.append(Probe.reached[place] ? place + " " : "");
            }
            Probe.reached = new boolean[places];
            return reached.toString();
        }

        private static String frames(Throwable failure) {
            StringBuilder frames = new StringBuilder();
            for (int depth = 0; failure != null && depth < 5; depth++, failure = failure.getCause()) {
                StackTraceElement[] trace = failure.getStackTrace();
                for (int i = 0; i < Math.min(trace.length, MOST_FRAMES); i++) {
                    frames.append(trace[i].getFileName()).append(':').append(trace[i].getLineNumber()).append('\n');
                }
            }
            return frames.toString();
        }
    }
}
