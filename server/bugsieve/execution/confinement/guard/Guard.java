package bugsieve.guard;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.DirectoryStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Judges a call of one of the methods that Agent lists, and throws if it may not go on. */
public final class Guard {
    static final String CHECK_TYPE = "(Ljava/lang/String;[Ljava/lang/Object;)V";

    private static final int RANDOM_ACCESS_READ_ONLY = 1;
    private static final Set<StandardOpenOption> WRITING =
            Set.of(StandardOpenOption.WRITE, StandardOpenOption.APPEND, StandardOpenOption.DELETE_ON_CLOSE);
    private static final boolean ALLOWS_PROCESSES = Boolean.getBoolean("bugsieve.guard.processes");
    private static final ThreadLocal<Boolean> IS_CHECKING = new ThreadLocal<>();
    private static final FileGuard FILES = new FileGuard();
    private static final SocketGuard SOCKETS = new SocketGuard(FILES);

    /** The values are the receiver, then each argument that is an object or an int. Any other is null. */
    public static void check(String check, Object[] values) throws IOException {
        if (IS_CHECKING.get() != null) {
            return;
        }
        IS_CHECKING.set(true);
        try {
            judge(check, values);
        } catch (InvalidPathException noFile) {
            throw new IOException(noFile);
        } catch (IOException denial) {
            if (values[0] instanceof File) { // few of its methods declare IOException
                throw new SecurityException(denial.getMessage());
            }
            throw denial;
        } finally {
            IS_CHECKING.remove();
        }
    }

    private static void judge(String check, Object[] values) throws IOException {
        switch (check) {
            case "serve":
                SOCKETS.serve(values[0]);
                break;
            case "connect":
                SOCKETS.connect(values);
                break;
            case "start":
                if (!ALLOWS_PROCESSES) {
                    throw Journal.deny("the program " + ((String[]) values[1])[0]);
                }
                FILES.changeAll();
                break;
            case "signal":
                ProcessHandle target = (ProcessHandle) values[0];
                if (target.isAlive() && ProcessHandle.current().descendants().noneMatch(target::equals)) {
                    throw new SecurityException(Journal.deny("process " + target.pid()).getMessage());
                }
                break;
            case "registry":
                throw new SecurityException(Journal.deny("the registry's " + values[0]).getMessage());
            default:
                judgeFiles(check, values, paths(values));
        }
    }

    private static void judgeFiles(String check, Object[] values, List<Path> paths) throws IOException {
        switch (check) {
            case "random":
                if (((Integer) values[2] & RANDOM_ACCESS_READ_ONLY) == 0) {
                    FILES.write(Path.of((String) values[1]));
                }
                return;
            case "write":
                FILES.write((String) values[1]);
                return;
            case "view":
                FILES.change(pathIn(values[0]));
                return;
            case "temporary":
                if (!paths.isEmpty()) {
                    FILES.addTo(paths.get(0));
                }
                return;
            default:
        }
        if (paths.isEmpty()) { // an overload that calls another, or a null that the method will refuse
            return;
        }
        Path first = paths.get(0);
        Path last = paths.get(paths.size() - 1);
        switch (check) {
            case "channel":
                if (!Collections.disjoint((Set<?>) values[2], WRITING)) {
                    FILES.write(first);
                }
                break;
            case "make":
                FILES.make(first);
                break;
            case "change":
                FILES.change(first);
                break;
            case "copy":
                FILES.replace(last);
                break;
            case "link":
                FILES.change(last);
                FILES.make(first);
                break;
            default: // a removal, or a move
                FILES.remove(first);
                if (paths.size() > 1) {
                    FILES.replace(last);
                }
        }
    }

    /** Returns the files among the values. One that follows an open folder is relative to it. */
    private static List<Path> paths(Object[] values) {
        List<Path> found = new ArrayList<>();
        Path folder = Path.of("");
        for (Object value : values) {
            if (value instanceof DirectoryStream) {
                folder = pathIn(value);
            } else if (value instanceof Path) {
                found.add(folder.resolve((Path) value));
            } else if (value instanceof File) {
                found.add(((File) value).toPath());
            }
        }
        return found;
    }

    /** Returns the file that an attribute view or an open folder stands for, which only a private field tells. */
    private static Path pathIn(Object holder) {
        try {
            for (Class<?> type = holder.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    boolean isPath = Path.class.isAssignableFrom(field.getType());
                    if (isPath || DirectoryStream.class.isAssignableFrom(field.getType())) {
                        field.setAccessible(true);
                        return isPath ? (Path) field.get(holder) : pathIn(field.get(holder));
                    }
                }
            }
        } catch (IllegalAccessException error) {
            throw new SecurityException(error);
        }
        throw new SecurityException("no file is known for " + holder.getClass());
    }
}
