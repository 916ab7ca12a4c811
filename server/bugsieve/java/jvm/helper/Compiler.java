package bugsieve;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

/** Compiles in memory. It runs no annotation processor, and so none of the project's code. */
final class Compiler {
    private static final List<String> OPTIONS = List.of("-proc:none", "-implicit:none", "-g", "-parameters",
            "-nowarn", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW", "-XDcompilePolicy=simple");

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, null);
    private String paths = "";

    /** What the last compilation made, by binary name. */
    Map<String, byte[]> classes = Map.of();

    /**
     * Sources are a file's name and then its text. An error is its source's number, its line and its message.
     * A Java level of 0 stands for the JDK's own.
     */
    List<String> compile(String classpath, String sourcepath, List<String> sources, int level, boolean generate)
            throws IOException {
        if (!paths.equals(classpath + "\n" + sourcepath)) {
            files.setLocation(StandardLocation.CLASS_PATH, split(classpath));
            files.setLocation(StandardLocation.SOURCE_PATH, split(sourcepath));
            paths = classpath + "\n" + sourcepath;
        }
        List<JavaFileObject> units = new ArrayList<>();
        for (int i = 0; i < sources.size(); i += 2) {
            units.add(source(sources.get(i), sources.get(i + 1)));
        }
        List<String> options = new ArrayList<>(OPTIONS);
        if (!generate) {
            options.add("-XDshould-stop.ifNoError=FLOW");
        }
        Map<String, byte[]> made = new HashMap<>();
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        int own = Runtime.version().feature();
        if (level > 0 && level < own) {
            int oldest = own >= 20 ? 8 : own >= 12 ? 7 : 6;
            options.addAll(List.of("--release", String.valueOf(Math.max(level, oldest))));
        }
        javac.getTask(Writer.nullWriter(), inMemory(made), found, options, null, units).call();
        if (generate) {
            classes = made;
        }
        List<String> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> one : found.getDiagnostics()) {
            if (one.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(units.indexOf(one.getSource()) + " " + one.getLineNumber() + " " + one.getMessage(Locale.ROOT));
            }
        }
        return errors;
    }

    void save(Path folder) throws IOException {
        for (Map.Entry<String, byte[]> one : classes.entrySet()) {
            Path file = folder.resolve(one.getKey().replace('.', '/') + ".class");
            Files.createDirectories(file.getParent());
            Files.write(file, one.getValue());
        }
    }

    static List<File> split(String path) {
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
