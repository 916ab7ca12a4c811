package bugsieve.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;

/** One of the files in which the run lists what it did. Each entry ends with a NUL. */
enum Journal {
    DENIALS("denials"), CHANGES("changes"), STRAYS("strays");

    private final String path;

    Journal(String name) {
        path = System.getProperty("bugsieve.guard." + name);
    }

    void add(Object entry) throws IOException {
        try (FileOutputStream out = new FileOutputStream(path, true)) {
            out.write((entry + "\0").getBytes(UTF_8));
        }
    }

    /** Records the denial, and returns the exception to throw for it. */
    static IOException deny(Object what) throws IOException {
        DENIALS.add(what);
        return new IOException(what + " is outside this test run");
    }
}
