package bugsieve;

/** Each run loads this class anew, so a call from the code of an earlier run shows that something has kept it. */
public final class Tick {
    private static final ClassLoader LOADER = Tick.class.getClassLoader();

    private Tick() {}

    public static void tick() {
        Probe.tick(LOADER);
    }
}
