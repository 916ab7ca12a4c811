package bugsieve;

import java.util.List;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests on the JUnit Platform, one after the other. JUnit 3, JUnit 4 and TestNG have adapters of their own. */
public final class JUnit5 implements Framework {
    private final Launcher launcher = LauncherFactory.create();

    @Override
    public void run(List<Class<?>> classes, Set<String> ids, Listener listener) {
        if (!ids.isEmpty() && ids.stream().noneMatch(JUnit5::isOwn)) {
            return;
        }
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .filters(EngineFilter.excludeEngines("junit-vintage", "testng"))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        if (!Framework.groups("included").isEmpty()) {
            request.filters(TagFilter.includeTags(Framework.groups("included")));
        }
        if (!Framework.groups("excluded").isEmpty()) {
            request.filters(TagFilter.excludeTags(Framework.groups("excluded")));
        }
        if (ids.isEmpty()) {
            classes.forEach(tests -> request.selectors(DiscoverySelectors.selectClass(tests)));
        }
        ids.stream().filter(JUnit5::isOwn).forEach(id -> request.selectors(DiscoverySelectors.selectUniqueId(id)));
        launcher.execute(request.build(), new TestExecutionListener() {
            @Override
            public void executionStarted(TestIdentifier test) {
                if (test.isTest()) {
                    listener.started();
                }
            }

            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                boolean failed = result.getStatus() == TestExecutionResult.Status.FAILED;
                if (failed || (test.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL)) {
                    listener.finished(test.getUniqueId(), name(test), failed ? result.getThrowable().get() : null);
                }
            }
        });
    }

    private static boolean isOwn(String id) {
        return id.startsWith("[engine:");
    }

    private static String name(TestIdentifier test) {
        TestSource source = test.getSource().orElse(null);
        return source instanceof MethodSource
                ? ((MethodSource) source).getClassName() + "#" + ((MethodSource) source).getMethodName()
                : test.getLegacyReportingName() + "#";
    }
}
