package bugsieve;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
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
    private static final List<String> INCLUDED = Framework.groups("included");
    private static final List<String> EXCLUDED = Framework.groups("excluded");

    @Override
    public void run(List<Class<?>> classes, Set<String> ids, Listener listener) {
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new Relay(listener));
        for (Class<?> tests : classes) {
            if (!isForJUnit4(tests)) {
                continue;
            }
            Filter filter = only(ids);
            org.junit.runner.Runner runner = Request.aClass(tests).getRunner();
            if (filter.shouldRun(runner.getDescription())) {
                boolean isWhole = ids.isEmpty() && INCLUDED.isEmpty() && EXCLUDED.isEmpty();
                (isWhole ? runner : Request.runner(runner).filterWith(filter).getRunner()).run(notifier);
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

    /** It reads the annotation by reflection, since JUnit before 4.8 lacks it. */
    private static boolean isIn(Description test, List<String> categories) {
        if (categories.isEmpty()) {
            return false;
        }
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            List<Annotation> marks = new ArrayList<>(test.getAnnotations());
            marks.addAll(List.of(loader.loadClass(test.getClassName()).getAnnotations()));
            marks.removeIf(mark -> !mark.annotationType().getSimpleName().equals("Category"));
            for (Annotation mark : marks) {
                for (Class<?> own : (Class<?>[]) mark.annotationType().getMethod("value").invoke(mark)) {
                    for (String category : categories) {
                        if (own.getSimpleName().equals(category) || isSubtype(own, category)) {
                            return true;
                        }
                    }
                }
            }
            return false;
        } catch (ReflectiveOperationException error) {
            return false;
        }
    }

    private static boolean isSubtype(Class<?> type, String name) {
        return type != null && (type.getName().equals(name) || isSubtype(type.getSuperclass(), name)
                || Arrays.stream(type.getInterfaces()).anyMatch(parent -> isSubtype(parent, name)));
    }

    private static Filter only(Set<String> ids) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                if (!test.getChildren().isEmpty()) {
                    return test.getChildren().stream().anyMatch(this::shouldRun);
                }
                return (ids.isEmpty() || ids.contains(test.getDisplayName()) || ids.contains(test.getClassName()))
                        && (INCLUDED.isEmpty() || isIn(test, INCLUDED)) && !isIn(test, EXCLUDED);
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
