package bugsieve;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system class loader of the tests' JVM. Libraries are loaded once. Each run gets the project's own classes
 * anew, so that their static state does not leak.
 */
public final class Classes extends URLClassLoader {
    private static final class Stored {
        byte[] code;
        ProtectionDomain domain;
    }

    static {
        registerAsParallelCapable();
    }

    /** It only finds the project's own classes, and never defines one. */
    private final URLClassLoader own;

    private final Map<String, Optional<Stored>> stored = new ConcurrentHashMap<>();
    private volatile Map<String, byte[]> shadows = Map.of();
    private volatile ClassLoader current = this;

    /** The classes that call the test frameworks, which are compiled against the project's own. */
    volatile Map<String, byte[]> adapters = Map.of();

    /** The project's classes that the run has loaded. */
    final Set<String> used = ConcurrentHashMap.newKeySet();

    /** The file that `bugsieve.classpath` names has two lines: the classpath, and the project's own part of it. */
    public Classes(ClassLoader parent) throws IOException {
        this(Files.readAllLines(Path.of(System.getProperty("bugsieve.classpath"))), parent);
    }

    private Classes(List<String> lines, ClassLoader parent) throws IOException {
        super(urls(lines.get(0)), parent);
        own = new URLClassLoader(urls(lines.get(1)), null);
        System.setProperty("java.class.path", lines.get(0));
    }

    private static URL[] urls(String classpath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : classpath.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                urls.add(new File(entry).toURI().toURL());
            }
        }
        return urls.toArray(new URL[0]);
    }

    /** The JVM calls this for each Java agent. */
    @SuppressWarnings("unused")
    private void appendToClassPathForInstrumentation(String jar) throws IOException {
        addURL(new File(jar).toURI().toURL());
    }

    /** Returns the loader of a run, in which `shadows` replace the classpath's classes. A JVM's only run gets this. */
    ClassLoader begin(Map<String, byte[]> shadows, boolean isOnlyRun) {
        this.shadows = shadows;
        used.clear();
        current = isOnlyRun ? this : new Fresh(this);
        return current;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return current != this && ownClass(name, shadows) != null
                ? current.loadClass(name)
                : super.loadClass(name, resolve);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] adapter = adapters.get(name);
        if (adapter != null) {
            return defineClass(name, adapter, 0, adapter.length);
        }
        Stored found = ownClass(name, shadows);
        if (found == null) {
            return super.findClass(name);
        }
        used.add(name);
        return defineClass(name, found.code, 0, found.code.length, found.domain);
    }

    private Stored ownClass(String name, Map<String, byte[]> replaced) {
        if (name.startsWith("java.")) {
            return null;
        }
        Stored onDisk = stored.computeIfAbsent(name, this::read).orElse(null);
        if (!replaced.containsKey(name)) {
            return onDisk;
        }
        Stored shadow = new Stored();
        shadow.code = replaced.get(name);
        shadow.domain = onDisk == null ? null : onDisk.domain;
        return shadow;
    }

    private Optional<Stored> read(String name) {
        String path = name.replace('.', '/') + ".class";
        URL url = own.findResource(path);
        if (url == null || getPlatformClassLoader().getResource(path) != null) {
            return Optional.empty();
        }
        try (InputStream in = url.openStream()) {
            Stored found = new Stored();
            found.code = in.readAllBytes();
            for (URL entry : own.getURLs()) {
                if (found.domain == null && url.toString().contains(entry.toString())) {
                    found.domain = new ProtectionDomain(new CodeSource(entry, (Certificate[]) null), null);
                }
            }
            return Optional.of(found);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static final class Fresh extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        private final Classes classes;
        private final Map<String, byte[]> shadows;

        Fresh(Classes classes) {
            super(classes);
            this.classes = classes;
            this.shadows = classes.shadows;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) {
                    return loaded;
                }
                Stored found = classes.ownClass(name, shadows);
                if (found == null) {
                    return classes.loadClass(name);
                }
                classes.used.add(name);
                return defineClass(name, found.code, 0, found.code.length, found.domain);
            }
        }
    }
}
