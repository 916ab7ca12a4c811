package bugsieve.guard;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Judges changes to files. A change that is bound to fail goes on, so that it fails in its usual way. */
final class FileGuard {
    private static final int MOST_LINKS = 40;
    private static final Set<String> DEVICES = Set.of("/dev/null", "/dev/stdout", "/dev/stderr", "NUL", "nul");

    private final Path copy = Path.of(System.getProperty("bugsieve.guard.copy"));
    private final Path temporary = Path.of(System.getProperty("bugsieve.guard.temporary"));
    private final Path shared = Path.of("/tmp");

    /** What the run has added to /tmp. */
    private final Set<Path> strays = ConcurrentHashMap.newKeySet();

    FileGuard() {
        Journal.values(); // reads its properties before a test can clear them
    }

    void write(String name) throws IOException {
        if (!DEVICES.contains(name)) {
            write(Path.of(name));
        }
    }

    void write(Path path) throws IOException {
        if (!DEVICES.contains(path.toString())) {
            for (int links = 0; links < MOST_LINKS && Files.isSymbolicLink(path); links++) {
                path = path.resolveSibling(Files.readSymbolicLink(path));
            }
            replace(path);
        }
    }

    void change(Path path) throws IOException {
        if (Files.exists(path)) {
            check(path.toRealPath());
        } else {
            remove(path); // a link that leads nowhere
        }
    }

    void make(Path path) throws IOException {
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            replace(path);
        }
    }

    void remove(Path path) throws IOException {
        if (Files.exists(path, NOFOLLOW_LINKS)) {
            replace(path);
        }
    }

    /** Judges a new file of unknown name in the folder. */
    void addTo(Path folder) throws IOException {
        if (Files.isDirectory(folder) && !isShared(folder)) {
            check(folder.toRealPath());
        }
    }

    /** Judges a change to the entry itself, which may be a link or not yet exist. */
    void replace(Path path) throws IOException {
        Path parent = path.toAbsolutePath().getParent();
        if (parent == null || (Files.exists(path) && !Files.isSymbolicLink(path))) {
            check(path.toRealPath());
        } else if (Files.isDirectory(parent)) {
            Path real = parent.toRealPath().resolve(path.getFileName());
            if (isShared(parent) && !Files.exists(real, NOFOLLOW_LINKS) && strays.add(real)) {
                Journal.STRAYS.add(real);
            }
            check(real);
        }
    }

    /** Records that anything in the copy may change. */
    void changeAll() throws IOException {
        Journal.CHANGES.add(copy);
    }

    boolean isOwn(Path real) {
        return real.startsWith(copy) || real.startsWith(temporary) || strays.stream().anyMatch(real::startsWith);
    }

    private boolean isShared(Path folder) throws IOException {
        return Files.isDirectory(shared) && Files.isSameFile(folder, shared);
    }

    private void check(Path real) throws IOException {
        if (real.startsWith(copy)) {
            Journal.CHANGES.add(real);
        } else if (!isOwn(real)) {
            throw Journal.deny(real);
        }
    }
}
