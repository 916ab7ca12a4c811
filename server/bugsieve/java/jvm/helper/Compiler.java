package bugsieve;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.annotation.processing.Processor;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles in memory. It runs no annotation processor but Lombok, and that only when it is given its jar. */
final class Compiler {
    private static final List<String> OPTIONS = List.of("-implicit:none", "-g", "-Xmaxerrs", "100000",
            "-XDshould-stop.ifError=FLOW", "-XDcompilePolicy=simple");
    private static final String LOMBOK = "lombok.launch.AnnotationProcessorHider$AnnotationProcessor";

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, null);
    private final Map<String, ClassLoader> lomboks = new HashMap<>();
    private String paths = "";

    /**
     * The fields are the classpath, the source path, javac's options, a Java level or 0, Lombok's jar, and then each
     * source's name and text. An answer is `error` with a source's number, a line and a message, or `class` with a
     * name and its bytes.
     */
    List<String> compile(List<String> fields, boolean generate) throws IOException, ReflectiveOperationException {
        if (!paths.equals(fields.get(0) + "\n" + fields.get(1))) {
            files.setLocation(StandardLocation.CLASS_PATH, split(fields.get(0)));
            files.setLocation(StandardLocation.SOURCE_PATH, split(fields.get(1)));
            paths = fields.get(0) + "\n" + fields.get(1);
        }
        List<JavaFileObject> units = new ArrayList<>();
        for (int i = 5; i < fields.size(); i += 2) {
            units.add(source(fields.get(i), fields.get(i + 1)));
        }
        String lombok = fields.get(4);
        List<String> options = options(fields.get(2), Integer.parseInt(fields.get(3)));
        if (!generate) {
            options.add("-XDshould-stop.ifNoError=FLOW");
        }
        if (lombok.isEmpty()) {
            options.add("-proc:none");
        }
        Map<String, byte[]> made = new HashMap<>();
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        JavaCompiler.CompilationTask task =
                javac.getTask(Writer.nullWriter(), inMemory(made), found, options, null, units);
        if (!lombok.isEmpty()) {
            task.setProcessors(List.of(lombok(lombok)));
        }
        task.call();
        List<String> answer = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> one : found.getDiagnostics()) {
            if (one.getKind() == Diagnostic.Kind.ERROR) {
                int number = units.indexOf(one.getSource());
                answer.add("error " + number + " " + one.getLineNumber() + " " + one.getMessage(Locale.ROOT));
            }
        }
        made.forEach((name, code) -> answer.add("class " + name + " " + Base64.getEncoder().encodeToString(code)));
        return answer;
    }

    private static List<String> options(String given, int level) {
        List<String> options = new ArrayList<>(OPTIONS);
        given.lines().forEach(options::add);
        int own = Runtime.version().feature();
        if (level > 0 && level < own) {
            int oldest = own >= 20 ? 8 : own >= 12 ? 7 : 6;
            options.addAll(List.of("--release", String.valueOf(Math.max(level, oldest))));
        }
        return options;
    }

    /** Its loader is kept, since Lombok takes most of a second to load. */
    private Processor lombok(String jar) throws IOException, ReflectiveOperationException {
        if (!lomboks.containsKey(jar)) {
            lomboks.put(jar, new URLClassLoader(new URL[] {new File(jar).toURI().toURL()}));
        }
        return (Processor) lomboks.get(jar).loadClass(LOMBOK).getConstructor().newInstance();
    }

    private static List<File> split(String path) {
        List<File> entries = new ArrayList<>();
        for (String entry : path.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                entries.add(new File(entry));
            }
        }
        return entries;
    }

    private static JavaFileObject source(String name, String text) {
        return new SimpleJavaFileObject(new File(name).toURI(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean lenient) {
                return text;
            }
        };
    }

    private JavaFileManager inMemory(Map<String, byte[]> made) {
        return new ForwardingJavaFileManager<JavaFileManager>(files) {
            /** With a module's descriptor in sight, javac would refuse every source that is not in a file. */
            @Override
            public JavaFileObject getJavaFileForInput(Location place, String name, JavaFileObject.Kind kind)
                    throws IOException {
                boolean isOwn = place == StandardLocation.SOURCE_PATH || place == StandardLocation.CLASS_OUTPUT;
                return isOwn && name.equals("module-info") ? null : super.getJavaFileForInput(place, name, kind);
            }

            @Override
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind,
                    FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:///output"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return new ByteArrayOutputStream() {
                            @Override
                            public void close() {
                                made.put(name, toByteArray());
                            }
                        };
                    }
                };
            }
        };
    }
}
