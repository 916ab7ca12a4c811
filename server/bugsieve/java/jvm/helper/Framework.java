package bugsieve;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A test framework. Its adapter is compiled against the project's own version of it. */
public interface Framework {
    interface Listener {
        void started();

        /** The name is the class, a hash sign and the method. Without a failure the test passed. */
        void finished(String id, String name, Throwable failure);
    }

    /** Runs the tests with these ids, or all if there are none. */
    void run(List<Class<?>> classes, Set<String> ids, Listener listener);

    /** The tags, categories or groups that the build has `included` or `excluded`. */
    static List<String> groups(String kind) {
        return Arrays.stream(System.getProperty("bugsieve.groups." + kind, "").split(","))
                .map(String::trim)
                .filter(group -> !group.isEmpty())
                .collect(Collectors.toList());
    }
}
