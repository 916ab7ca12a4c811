package bugsieve;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** Runs tests once in a fresh class loader, and says for each what happened. */
final class Runner {
    private static final int ORIGINAL = -2;
    private static final int MOST_THREADS = 64;
    private static final int MOST_FRAMES = 40;
    private static final int LONGEST_MESSAGE = 300;

    private final Classes classes;
    private final List<Framework> frameworks = new ArrayList<>();

    /** Classes that shadow the classpath's: `original` in every run, and `variants` in a run of a variant. */
    final Map<String, Map<String, byte[]>> layers = new HashMap<>();

    Runner(String classpath, List<String> adapters, Map<String, byte[]> compiled) throws Exception {
        classes = new Classes(classpath, compiled);
        Thread.currentThread().setContextClassLoader(classes);
        for (String adapter : adapters) {
            frameworks.add((Framework) classes.loadClass("bugsieve." + adapter).getConstructor().newInstance());
        }
    }

    /**
     * The fields are the test classes, the candidate (-2 for the original), the variant of the tests, how many
     * places have probes, a test's limits in ticks and milliseconds, and the ids to run. The answer is whether this
     * JVM is worn out, the classes used, the places reached after the last test, and the tests.
     */
    List<String> run(Map<String, byte[]> candidates, List<String> fields) throws ClassNotFoundException {
        Probe.chosen = Integer.parseInt(fields.get(1));
        Probe.variant = Integer.parseInt(fields.get(2));
        Report report = new Report(Integer.parseInt(fields.get(3)), Long.parseLong(fields.get(4)),
                Long.parseLong(fields.get(5)));
        Map<String, byte[]> shadows = new HashMap<>(layers.getOrDefault("original", Map.of()));
        if (Probe.variant > 0) {
            shadows.putAll(layers.get("variants"));
        }
        if (Probe.chosen != ORIGINAL) {
            shadows.putAll(candidates);
        }
        Classes.Fresh loader = classes.new Fresh(shadows);
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            List<Class<?>> tests = new ArrayList<>();
            for (String name : fields.get(0).split(" ")) {
                tests.add(loader.loadClass(name));
            }
            for (Framework framework : frameworks) {
                framework.run(tests, new LinkedHashSet<>(fields.subList(6, fields.size())), report);
            }
        } finally {
            System.setProperties(properties);
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
        }
        List<String> answer = new ArrayList<>();
        answer.add(Thread.activeCount() > MOST_THREADS ? "worn" : "");
        answer.add(report.places == 0 ? "" : String.join(" ", new ArrayList<>(loader.used)));
        answer.add(report.takeReached());
        answer.addAll(report.tests);
        return answer;
    }

    private static final class Report implements Framework.Listener {
        final List<String> tests = new ArrayList<>();
        final int places;
        private long milliseconds;
        private long began;

        Report(int places, long ticks, long milliseconds) {
            this.places = places;
            this.milliseconds = milliseconds;
            Probe.mostTicks = ticks;
            Probe.ranOut = false;
            Probe.reached = new boolean[places];
            started();
        }

        /** With probes it is the original, of which each test is of interest. A candidate that ran out stays so. */
        @Override
        public void started() {
            began = System.nanoTime();
            Probe.ticks = 0;
            Probe.deadline = began + milliseconds * 1_000_000;
            Probe.ranOut &= places == 0;
        }

        @Override
        public synchronized void finished(String id, String name, Throwable failure) {
            boolean timedOut = failure != null && failure.getClass().getName().matches(".*Time(d?)[oO]ut.*");
            boolean endless = Probe.ranOut || timedOut;
            boolean runaway = endless || failure instanceof OutOfMemoryError;
            if (timedOut) {
                Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().matches("Time-limited test|junit-.*timeout.*"))
                        .forEach(Probe.ABANDONED::add);
            }
            if (endless) {
                milliseconds = Math.min(milliseconds, 300);
            }
            String took = runaway ? "0 0" : Probe.ticks + " " + (System.nanoTime() - began) / 1_000_000;
            String message = endless ? "it does not finish" : failure == null ? "" : failure.toString();
            tests.addAll(List.of(id, name, message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)),
                    took, takeReached(), places == 0 ? "" : frames(failure)));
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
