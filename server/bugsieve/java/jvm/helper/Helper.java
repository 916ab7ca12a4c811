package bugsieve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Answers one request a line. Fields are in Base64, and an answer starts with a mark that tests do not know. */
public final class Helper {
    private Compiler compiler;
    private Runner runner;

    public static void main(String[] arguments) throws InterruptedException {
        PrintStream out = System.out;
        BlockingQueue<String> requests = listen(System.in);
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        Helper helper = new Helper();
        while (true) {
            List<String> fields = new ArrayList<>();
            for (String field : requests.take().split(" ", -1)) {
                fields.add(new String(Base64.getDecoder().decode(field), UTF_8));
            }
            List<String> answer = new ArrayList<>(List.of("done"));
            try {
                answer.addAll(helper.answer(fields.get(0), fields.subList(1, fields.size())));
            } catch (Throwable error) {
                answer = List.of("error", error.toString());
            }
            Thread.interrupted();
            StringBuilder line = new StringBuilder("\n").append(arguments[0]);
            for (String field : answer) {
                line.append(' ').append(Base64.getEncoder().encodeToString(field.getBytes(UTF_8)));
            }
            out.print(line.append('\n'));
            out.flush();
        }
    }

    /** On its own thread, so that the JVM ends with its parent even while a test hangs. */
    private static BlockingQueue<String> listen(InputStream in) {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        new Thread(() -> {
            try {
                new BufferedReader(new InputStreamReader(in, UTF_8)).lines().forEach(requests::add);
            } finally {
                Runtime.getRuntime().halt(0);
            }
        }).start();
        return requests;
    }

    /** One JVM compiles, and another runs tests. */
    private List<String> answer(String request, List<String> fields) throws Exception {
        switch (request) {
            case "check":
            case "compile":
                compiler = compiler == null ? new Compiler() : compiler;
                return compiler.compile(fields, request.equals("compile"));
            case "open":
                runner = new Runner(fields);
                return List.of();
            case "set":
                for (int i = 0; i < fields.size(); i += 2) {
                    System.setProperty(fields.get(i), fields.get(i + 1));
                }
                return List.of();
            case "keep":
                runner.keep(fields.get(0), fields.subList(1, fields.size()));
                return List.of();
            default:
                return runner.run(fields);
        }
    }
}
