package bugsieve;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The project's classpath. It loads JUnit once; each run gets every other class anew, so no static state leaks. */
final class Classes extends URLClassLoader {
    private static final Pattern SHARED = Pattern.compile("(org\\.)?(junit|hamcrest|opentest4j|apiguardian)\\..*");

    private static final class Stored {
        byte[] code;
        ProtectionDomain domain;
    }

    private final Map<String, byte[]> adapter;
    private final Map<String, Optional<Stored>> stored = new ConcurrentHashMap<>();

    Classes(String classpath, Map<String, byte[]> adapter) throws IOException {
        super(urls(classpath), Classes.class.getClassLoader());
        this.adapter = adapter;
    }

    private static URL[] urls(String classpath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (File entry : Compiler.split(classpath)) {
            urls.add(entry.toURI().toURL());
        }
        return urls.toArray(new URL[0]);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] code = adapter.get(name);
        return code == null ? super.findClass(name) : defineClass(name, code, 0, code.length);
    }

    private Optional<Stored> read(String name) {
        String path = name.replace('.', '/') + ".class";
        URL url = getParent().getResource(path) == null ? findResource(path) : null;
        if (url == null || (url.getProtocol().equals("jar") && SHARED.matcher(name).matches())) {
            return Optional.empty();
        }
        try (InputStream in = url.openStream()) {
            Stored found = new Stored();
            found.code = in.readAllBytes();
            for (URL entry : getURLs()) {
                if (found.domain == null && url.toString().contains(entry.toString())) {
                    found.domain = new ProtectionDomain(new CodeSource(entry, (Certificate[]) null), null);
                }
            }
            return Optional.of(found);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** The loader of one run, in which the candidate's classes shadow the classpath's. */
    final class Fresh extends ClassLoader {
        private final Map<String, byte[]> shadows;

        /** The classes that the run has used, in order. */
        final Set<String> used = Collections.synchronizedSet(new LinkedHashSet<>());

        Fresh(Map<String, byte[]> shadows) {
            super(Classes.this);
            this.shadows = shadows;
            setDefaultAssertionStatus(true);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            Stored found = stored.computeIfAbsent(name, Classes.this::read).orElse(null);
            byte[] code = shadows.getOrDefault(name, found == null ? null : found.code);
            if (code == null) {
                return getParent().loadClass(name);
            }
            used.add(name);
            return defineClass(name, code, 0, code.length, found == null ? null : found.domain);
        }
    }
}
