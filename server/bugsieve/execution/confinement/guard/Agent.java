package bugsieve.guard;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes each JDK method that changes a file, reaches a server or touches a process call Guard first. */
public final class Agent implements ClassFileTransformer {
    private static final String PROVIDER = "channel:newByteChannel,newFileChannel,newAsynchronousFileChannel "
            + "remove:implDelete,move copy:copy make:createDirectory,createSymbolicLink link:createLink";
    private static final String VIEW = "view:setTimes,setPermissions,setMode,setOwner,setOwners,setGroup,setAcl,"
            + "setReadOnly,setHidden,setArchive,setSystem,write,delete";

    /** For each class, the methods that Guard checks in each way. A JDK lacks some of these classes. */
    private static final String[][] HOOKS = {
        {"java.io.File", "remove:delete,renameTo make:mkdir,createNewFile temporary:createTempFile "
                + "change:setLastModified,setReadOnly,setWritable,setReadable,setExecutable"},
        {"java.io.FileOutputStream", "write:open"},
        {"java.io.RandomAccessFile", "random:open"},
        {"sun.nio.fs.UnixFileSystemProvider", PROVIDER},
        {"sun.nio.fs.WindowsFileSystemProvider", PROVIDER},
        {"sun.nio.fs.UnixSecureDirectoryStream", "remove:deleteFile,deleteDirectory,move channel:newByteChannel"},
        {"sun.nio.fs.UnixFileAttributeViews$Basic", VIEW},
        {"sun.nio.fs.UnixFileAttributeViews$Posix", VIEW},
        {"sun.nio.fs.BsdFileAttributeViews$Basic", VIEW},
        {"sun.nio.fs.BsdFileAttributeViews$Posix", VIEW},
        {"sun.nio.fs.BsdFileAttributeViews$Unix", VIEW},
        {"sun.nio.fs.UnixUserDefinedFileAttributeView", VIEW},
        {"sun.nio.fs.LinuxUserDefinedFileAttributeView", VIEW},
        {"sun.nio.fs.LinuxDosFileAttributeView", VIEW},
        {"sun.nio.fs.WindowsFileAttributeViews$Basic", VIEW},
        {"sun.nio.fs.WindowsFileAttributeViews$Dos", VIEW},
        {"sun.nio.fs.WindowsAclFileAttributeView", VIEW},
        {"sun.nio.fs.WindowsUserDefinedFileAttributeView", VIEW},
        {"java.util.prefs.WindowsPreferences", "registry:putSpi,removeSpi,removeNodeSpi"},
        {"java.net.Socket", "connect:connect"},
        {"java.net.ServerSocket", "serve:bind"},
        {"java.net.DatagramSocket", "serve:bind connect:connect,send"},
        {"sun.nio.ch.Net", "connect:connect"},
        {"sun.nio.ch.ServerSocketChannelImpl", "serve:bind"},
        {"sun.nio.ch.AsynchronousServerSocketChannelImpl", "serve:bind"},
        {"sun.nio.ch.WindowsAsynchronousSocketChannelImpl", "connect:implConnect"},
        {"sun.nio.ch.DatagramChannelImpl", "serve:bind,bindInternal connect:send"},
        {"sun.nio.ch.UnixDomainSockets", "make:bind connect:connect"},
        {"java.lang.ProcessImpl", "start:start"},
        {"java.lang.ProcessHandleImpl", "signal:destroyProcess"},
    };

    private final Map<Class<?>, Map<String, String>> checks = new HashMap<>();

    public static void premain(String arguments, Instrumentation instrumentation) throws Exception {
        Class.forName(Guard.class.getName());
        Agent agent = new Agent();
        List<Class<?>> classes = new ArrayList<>();
        for (String[] hook : HOOKS) {
            try {
                Class<?> type = Class.forName(hook[0], false, null);
                agent.checks.put(type, checksByMethod(hook[1]));
                classes.add(type);
            } catch (ClassNotFoundException absent) {
                // It belongs to another system or version.
            }
        }
        instrumentation.addTransformer(agent, true);
        instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
    }

    private static Map<String, String> checksByMethod(String groups) {
        Map<String, String> found = new HashMap<>();
        for (String group : groups.split(" ")) {
            String[] parts = group.split(":");
            for (String method : parts[1].split(",")) {
                found.put(method, parts[0]);
            }
        }
        return found;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] code) {
        try {
            return checks.containsKey(type) ? Patcher.patch(code, checks.get(type)) : null;
        } catch (Throwable error) { // the JVM would ignore it, and go on unguarded
            Runtime.getRuntime().halt(1);
            throw error;
        }
    }
}
