import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * An agent in each JVM of a Maven build. In one that Surefire has started for tests, it writes down how that JVM was
 * set up, and ends it before any test runs. It is written for Java 8, which a toolchain may name.
 */
public final class Recorder {
    /** How each version of Surefire is told that a JVM has run its tests. */
    private static final String GOODBYE = "Z,0,BYE!\n:maven:surefire:std:out:bye\n:maven-surefire-event:bye:\n"
            + ":maven-surefire-event:\u0003:bye:\n";

    private Recorder() {}

    public static void premain(String folder, Instrumentation instrumentation) throws IOException {
        String command = System.getProperty("sun.java.command", "");
        if (command.contains("surefirebooter") || command.contains("surefire.booter.ForkedBooter")) {
            record(command, new File(folder));
            System.out.print(GOODBYE);
            System.out.flush();
            Runtime.getRuntime().halt(0);
        }
        instrumentation.addTransformer(new ClassFileTransformer() {
            /** With `forkCount` 0 the tests would run in Maven's own JVM, unconfined. A broken class stops that. */
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
                    byte[] code) {
                boolean isProvider = name != null && name.startsWith("org/apache/maven/surefire/")
                        && name.endsWith("Provider");
                return isProvider && isRunningTestsInMaven() ? new byte[1] : null;
            }
        });
    }

    private static boolean isRunningTestsInMaven() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().endsWith(".InPluginVMSurefireStarter")) {
                return true;
            }
        }
        return false;
    }

    /** The file holds keys and values, each ended by a NUL. */
    private static void record(String command, File folder) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        write(out, "command", command);
        write(out, "folder", System.getProperty("user.dir"));
        write(out, "jdk", System.getProperty("java.home"));
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            write(out, "option", option);
        }
        for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
            write(out, "environment." + variable.getKey(), variable.getValue());
        }
        for (File file : settingsFiles(command.split(" "))) {
            Properties settings = new Properties();
            try (InputStream in = new FileInputStream(file)) {
                settings.load(in);
            }
            String kind = settings.containsKey("providerConfiguration") ? "surefire." : "property.";
            for (String key : settings.stringPropertyNames()) {
                write(out, kind + key, settings.getProperty(key));
            }
        }
        Files.write(File.createTempFile(System.currentTimeMillis() + "-", ".fork", folder).toPath(), out.toByteArray());
    }

    /** The command names them whole, or after their folder. A path in it may hold spaces. */
    private static Set<File> settingsFiles(String[] words) {
        Set<File> found = new LinkedHashSet<>();
        for (int start = 0; start < words.length; start++) {
            for (int end = start + 1; end <= words.length; end++) {
                File named = new File(String.join(" ", Arrays.copyOfRange(words, start, end)));
                found.add(named);
                for (int later = end; later < words.length; later++) {
                    found.add(new File(named, words[later]));
                }
            }
        }
        found.removeIf(file -> !file.getName().matches("surefire.*tmp") || !file.isFile());
        return found;
    }

    private static void write(OutputStream out, String key, String value) throws IOException {
        out.write((key + "\0" + value + "\0").getBytes(StandardCharsets.UTF_8));
    }
}
