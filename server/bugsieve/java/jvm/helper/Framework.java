package bugsieve;

import java.util.List;
import java.util.Set;

/** A version of JUnit. It is compiled against the project's own. */
public interface Framework {
    interface Listener {
        void started();

        /** The name is the class, a hash sign and the method. Without a failure the test passed. */
        void finished(String id, String name, Throwable failure);
    }

    /** Runs the tests with these ids, or all if there are none. */
    void run(List<Class<?>> classes, Set<String> ids, Listener listener);
}
