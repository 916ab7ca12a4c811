package bugsieve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Answers one request a line. Fields are in Base64, and an answer starts with a mark that tests do not know. */
public final class Helper {
    private final Compiler compiler = new Compiler();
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

    private List<String> answer(String request, List<String> fields) throws Exception {
        String[] words = request.split(" ");
        switch (words[0]) {
            case "check":
                int level = words.length > 1 ? Integer.parseInt(words[1]) : 0;
                return compiler.compile(fields.get(0), fields.get(1), fields.subList(2, fields.size()), level, false);
            case "compile":
                return compiler.compile(fields.get(0), "", fields.subList(1, fields.size()), 0, true);
            case "save":
                compiler.save(Path.of(fields.get(0)));
                return List.of();
            case "open":
                runner = new Runner(fields.get(0), fields.subList(1, fields.size()), compiler.classes);
                return List.of();
            case "keep":
                runner.layers.put(fields.get(0), compiler.classes);
                compiler.classes = Map.of();
                return List.of();
            default:
                return runner.run(compiler.classes, fields);
        }
    }
}
