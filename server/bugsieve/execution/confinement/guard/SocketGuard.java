package bugsieve.guard;

import java.io.IOException;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/** Lets a socket reach only the servers that this JVM has started. */
final class SocketGuard {
    private final FileGuard files;
    private final Set<Object> servers = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    SocketGuard(FileGuard files) {
        this.files = files;
    }

    /** Records a socket that is about to be bound. Its port is not known yet. */
    void serve(Object socket) {
        servers.add(socket);
    }

    /** Judges a call whose values hold an address, in any of the JDK's forms. */
    void connect(Object[] values) throws IOException {
        for (int index = 1; index < values.length; index++) {
            Object value = values[index];
            if (value instanceof InetAddress) {
                value = new InetSocketAddress((InetAddress) value, (Integer) values[index + 1]);
            } else if (value instanceof DatagramPacket && ((DatagramPacket) value).getAddress() != null) {
                value = ((DatagramPacket) value).getSocketAddress();
            }
            if (value instanceof InetSocketAddress) {
                check((InetSocketAddress) value);
            } else if (value instanceof Path && Files.exists((Path) value)) {
                Path real = ((Path) value).toRealPath();
                if (!files.isOwn(real)) {
                    throw Journal.deny("the socket " + real);
                }
            }
        }
    }

    private void check(InetSocketAddress target) throws IOException {
        InetAddress host = target.getAddress();
        if (host == null) { // the JDK throws UnknownHostException
            return;
        }
        if (host.isLoopbackAddress() || host.isAnyLocalAddress() || NetworkInterface.getByInetAddress(host) != null) {
            for (Object server : new ArrayList<>(servers)) {
                if (port(server) == target.getPort()) {
                    return;
                }
            }
            if (isUnused(target)) {
                throw new ConnectException("Connection refused");
            }
        }
        throw Journal.deny(target.getHostString() + ":" + target.getPort());
    }

    private static int port(Object server) throws IOException {
        SocketAddress address = null;
        if (server instanceof ServerSocket && !((ServerSocket) server).isClosed()) {
            address = ((ServerSocket) server).getLocalSocketAddress();
        } else if (server instanceof DatagramSocket) {
            address = ((DatagramSocket) server).getLocalSocketAddress();
        } else if (server instanceof NetworkChannel && ((NetworkChannel) server).isOpen()) {
            address = ((NetworkChannel) server).getLocalAddress();
        }
        return address instanceof InetSocketAddress ? ((InetSocketAddress) address).getPort() : -1;
    }

    private static boolean isUnused(InetSocketAddress target) {
        try (ServerSocket tcp = new ServerSocket(); DatagramChannel udp = DatagramChannel.open()) {
            tcp.bind(target);
            udp.bind(target);
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
