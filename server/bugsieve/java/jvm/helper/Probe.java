package bugsieve;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the code under repair calls, to choose a candidate, to record coverage and to end endless loops. */
public final class Probe {
    /** An error, so that few programs catch it. */
    static final class Endless extends Error {
        private static final long serialVersionUID = 1;

        Endless() {
            super("it does not finish");
        }
    }

    public static int chosen;

    /** Which literal of the tests takes another value in this run. 0 leaves them as they are. */
    public static int variant;

    /** That of the run. */
    static volatile ClassLoader loader;

    /** True once the run has called the code of an earlier run, which a library has kept. */
    static volatile boolean isStale;

    static boolean[] reached = new boolean[0];
    static long ticks;
    static volatile long mostTicks;
    static volatile long deadline;
    static volatile boolean ranOut;

    /** The threads that the test framework gave up on. */
    static final Set<Thread> ABANDONED = ConcurrentHashMap.newKeySet();

    private Probe() {}

    public static void reach(int place) {
        boolean[] places = reached;
        if (place < places.length) {
            places[place] = true;
        }
    }

    public static void tick(ClassLoader caller) {
        if (caller != loader) {
            if (ABANDONED.contains(Thread.currentThread())) {
                throw new Endless();
            }
            isStale = true;
        }
        if ((++ticks & 63) == 0) {
            if (ABANDONED.contains(Thread.currentThread())) {
                throw new Endless();
            }
            ranOut |= ticks > mostTicks || ((ticks & 960) == 0 && System.nanoTime() - deadline > 0);
        }
        if (ranOut) {
            throw new Endless();
        }
    }
}
