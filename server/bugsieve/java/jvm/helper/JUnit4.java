package bugsieve;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Runs tests of JUnit 3 and 4. */
public final class JUnit4 implements Framework {
    @Override
    public void run(List<Class<?>> classes, Set<String> ids, Listener listener) {
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new Relay(listener));
        for (Class<?> tests : classes) {
            if (!isForJUnit4(tests)) {
                continue;
            }
            Filter filter = only(ids);
            Request request = Request.aClass(tests);
            if (filter.shouldRun(request.getRunner().getDescription())) {
                (ids.isEmpty() ? request : request.filterWith(filter)).getRunner().run(notifier);
            }
        }
    }

    private static boolean isForJUnit4(Class<?> tests) {
        if (tests.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(tests)) {
            return true;
        }
        for (Class<?> type = tests; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class)
                        || (method.getName().equals("suite") && method.getReturnType() == junit.framework.Test.class)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Filter only(Set<String> ids) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return ids.isEmpty() || ids.contains(test.getDisplayName()) || ids.contains(test.getClassName())
                        || test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the chosen tests";
            }
        };
    }

    private static final class Relay extends RunListener {
        private final Listener listener;
        private final Map<Description, Throwable> failures = new HashMap<>();
        private final Set<Description> skipped = new HashSet<>();

        Relay(Listener listener) {
            this.listener = listener;
        }

        @Override
        public void testStarted(Description test) {
            listener.started();
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            skipped.add(failure.getDescription());
        }

        @Override
        public void testFailure(Failure failure) {
            Description test = failure.getDescription();
            if (test.getMethodName() == null) {
                listener.finished(test.getClassName(), test.getClassName() + "#", failure.getException());
            } else if (String.valueOf(failure.getMessage()).contains("No runnable methods")) {
                skipped.add(test);
            } else {
                failures.putIfAbsent(test, failure.getException());
            }
        }

        @Override
        public void testFinished(Description test) {
            if (!skipped.remove(test)) {
                String name = test.getClassName() + "#" + test.getMethodName();
                listener.finished(test.getDisplayName(), name, failures.remove(test));
            }
        }
    }
}
