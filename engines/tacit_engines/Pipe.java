package tacit;

import java.io.*;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.api.java.function.PairFlatMapFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/**
 * Moves bytes between Spark and a shell command, in blocks of whole lines. Spark's own pipe() decodes every
 * line, which is slow and changes bytes that are not UTF-8.
 *
 * The driver compiles this with Janino, which Spark carries, so it has no generics or lambdas.
 */
public class Pipe implements FlatMapFunction {
    private static final int BLOCK = 1 << 20;

    private final String bundle, command;
    private final SerializableConfiguration hadoop;
    private byte[] opening = new byte[0];

    public Pipe(String bundle, String command, SerializableConfiguration hadoop) {
        this.bundle = bundle;
        this.command = command;
        this.hadoop = hadoop;
    }

    /** Lines that the command gets before its input. */
    public Pipe startingWith(byte[] lines) {
        opening = lines;
        return this;
    }

    /** Takes a partition of blocks or of one-cell rows, or a piece of a file as "START END PATH". */
    public Iterator call(Object input) throws Exception {
        if (!(input instanceof String)) {
            return run("", "a task's input", (Iterator) input, null, 0L, 0L);
        }
        String[] piece = ((String) input).split(" ", 3);
        long start = Long.parseLong(piece[0]), end = Long.parseLong(piece[1]);
        Path path = new Path(piece[2]);
        FSDataInputStream file = path.getFileSystem(hadoop.value()).open(path);
        File head = File.createTempFile("tacit", null);
        try {
            if (start == 0) {
                return run("", piece[2], null, file, start, end);
            }
            Files.write(head.toPath(), file.readNBytes(BLOCK), new java.nio.file.OpenOption[0]);
            return run("--head=" + head, piece[2] + ", from byte " + start, null, file, start, end);
        } finally {
            head.delete();
            file.close();
        }
    }

    private Iterator run(String option, String place, Iterator blocks, FSDataInputStream file, long start, long end)
            throws Exception {
        File output = File.createTempFile("tacit", null), said = File.createTempFile("tacit", null);
        ProcessBuilder shell = new ProcessBuilder(new String[] {"sh", "-c", command + " ${1:+\"$1\"}", "sh", option});
        // Spark unpacks an archive without its permissions.
        new File(SparkFiles.get(bundle), "lib/loader").setExecutable(true);
        shell.environment().put("bundle", SparkFiles.get(bundle));
        Process process = shell.redirectOutput(output).redirectError(said).start();
        try {
            Sink sink = new Sink(process.getOutputStream());
            sink.write(opening, 0, opening.length);
            if (file == null) {
                sendBlocks(blocks, sink);
            } else {
                sendPiece(file, start, end, sink);
            }
            sink.close();
            if (process.waitFor() == 0 && !sink.broken) {
                return new Blocks(new BufferedInputStream(new FileInputStream(output)));
            }
            String message = new String(Files.readAllBytes(said.toPath()), "UTF-8").replace("standard input", place);
            throw new IOException("the task ended with status " + process.exitValue() + "\n" + message);
        } finally {
            process.destroyForcibly();
            output.delete();
            said.delete();
        }
    }

    private static void sendBlocks(Iterator blocks, Sink sink) {
        while (blocks.hasNext() && !sink.broken) {
            Object next = blocks.next();
            byte[] block = (byte[]) (next instanceof Row ? ((Row) next).get(0) : next);
            sink.write(block, 0, block.length);
            if (block.length == 0 || block[block.length - 1] != '\n') {
                sink.write(new byte[] {(byte) '\n'}, 0, 1);
            }
        }
    }

    /** A piece has the lines that start in its range of bytes. */
    private static void sendPiece(FSDataInputStream file, long start, long end, Sink sink) throws IOException {
        byte[] block = new byte[BLOCK];
        long at = Math.max(0L, start - 1);
        file.seek(at);
        boolean started = start == 0, ended = false;
        while (!ended && !sink.broken) {
            int size = file.read(block);
            if (size < 0) {
                return;
            }
            int from = started ? 0 : afterLine(block, 0, size);
            int to = afterLine(block, (int) Math.max(0L, Math.min((long) size, end - 1 - at)), size);
            started = from <= size;
            ended = to <= size;
            if (started) {
                sink.write(block, from, Math.min(to, size) - from);
            }
            at += size;
        }
    }

    /** Just past the next line feed, or size + 1 when there is none. */
    static int afterLine(byte[] block, int from, int size) {
        while (from < size && block[from] != '\n') {
            from++;
        }
        return from + 1;
    }

    /** A command that fails stops reading. Its message then matters, not the broken pipe. */
    static class Sink {
        final OutputStream stream;
        boolean broken;

        Sink(OutputStream stream) {
            this.stream = stream;
        }

        void write(byte[] block, int from, int size) {
            try {
                stream.write(block, from, size);
            } catch (IOException closed) {
                broken = true;
            }
        }

        void close() {
            try {
                stream.close();
            } catch (IOException closed) {
                broken = true;
            }
        }
    }

    static class Blocks implements Iterator {
        private final InputStream stream;
        private byte[] block;

        Blocks(InputStream stream) {
            this.stream = stream;
            next();
        }

        public boolean hasNext() {
            return block.length > 0;
        }

        public Object next() {
            byte[] given = block, start = new byte[BLOCK];
            ByteArrayOutputStream lines = new ByteArrayOutputStream();
            try {
                lines.write(start, 0, Math.max(0, stream.read(start)));
                for (int last = 0; last != '\n' && (last = stream.read()) >= 0; ) {
                    lines.write(last);
                }
                if (lines.size() == 0) {
                    stream.close();
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            block = lines.toByteArray();
            return given;
        }
    }

    /** Deals a block's lines to reducers by their key. */
    public static class Deal implements PairFlatMapFunction {
        private final int reducers;

        public Deal(int reducers) {
            this.reducers = reducers;
        }

        public Iterator call(Object input) {
            byte[] block = (byte[]) input;
            ByteArrayOutputStream[] shares = new ByteArrayOutputStream[reducers];
            for (int start = 0, end = 0; start < block.length; start = end) {
                int hash = 0;
                for (end = start; end < block.length && block[end] != '\t'; end++) {
                    hash = 31 * hash + block[end];
                }
                end = Math.min(block.length, afterLine(block, end, block.length));
                int reducer = (hash & Integer.MAX_VALUE) % reducers;
                if (shares[reducer] == null) {
                    shares[reducer] = new ByteArrayOutputStream();
                }
                shares[reducer].write(block, start, end - start);
            }
            List pairs = new ArrayList();
            for (int reducer = 0; reducer < reducers; reducer++) {
                if (shares[reducer] != null) {
                    pairs.add(new Tuple2(Integer.valueOf(reducer), shares[reducer].toByteArray()));
                }
            }
            return pairs.iterator();
        }
    }
}
