package bugsieve;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Runs tests of TestNG, one after the other. All the calls of one test method share an id. */
public final class TestNG implements Framework {
    private static final String MARK = "testng:";

    @Override
    public void run(List<Class<?>> classes, Set<String> ids, Listener listener) {
        XmlSuite suite = new XmlSuite();
        XmlTest test = new XmlTest(suite);
        test.setIncludedGroups(Framework.groups("included"));
        test.setExcludedGroups(Framework.groups("excluded"));
        for (Class<?> tests : classes) {
            String prefix = MARK + tests.getName() + "#";
            if (isForTestNG(tests) && (ids.isEmpty() || ids.stream().anyMatch(id -> id.startsWith(prefix)))) {
                XmlClass chosen = new XmlClass(tests);
                chosen.setIncludedMethods(ids.contains(prefix) ? new ArrayList<>() : methods(tests, prefix, ids));
                test.getXmlClasses().add(chosen);
            }
        }
        if (test.getXmlClasses().isEmpty()) {
            return;
        }
        org.testng.TestNG runner = new org.testng.TestNG(false);
        runner.setVerbose(0);
        runner.setXmlSuites(new ArrayList<>(List.of(suite)));
        runner.addListener((ITestNGListener) new Relay(listener));
        runner.run();
    }

    private static boolean isForTestNG(Class<?> tests) {
        for (Class<?> type = tests; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class) || method.isAnnotationPresent(Factory.class)) {
                    return true;
                }
            }
            if (type.isAnnotationPresent(Test.class)) {
                return true;
            }
        }
        return false;
    }

    /** An empty list stands for the whole class, which a test needs if it depends on others. */
    private static List<XmlInclude> methods(Class<?> tests, String prefix, Set<String> ids) {
        List<XmlInclude> included = new ArrayList<>();
        for (Method method : tests.getMethods()) {
            Test mark = method.getAnnotation(Test.class);
            if (!ids.contains(prefix + method.getName())) {
                continue;
            }
            if (mark != null && mark.dependsOnMethods().length + mark.dependsOnGroups().length > 0) {
                return new ArrayList<>();
            }
            included.add(new XmlInclude(method.getName()));
        }
        return included;
    }

    private static final class Relay extends TestListenerAdapter {
        private final Listener listener;

        Relay(Listener listener) {
            this.listener = listener;
        }

        private void finished(ITestResult result, String method, Throwable failure) {
            String name = result.getTestClass().getRealClass().getName() + "#" + method;
            listener.finished(MARK + name, name, failure);
        }

        @Override
        public void onTestStart(ITestResult result) {
            listener.started();
        }

        @Override
        public void onTestSuccess(ITestResult result) {
            finished(result, result.getMethod().getMethodName(), null);
        }

        @Override
        public void onTestFailure(ITestResult result) {
            Throwable failure = result.getThrowable();
            finished(result, result.getMethod().getMethodName(), failure == null ? new AssertionError() : failure);
        }

        @Override
        public void onConfigurationFailure(ITestResult result) {
            finished(result, "", result.getThrowable());
        }
    }
}
