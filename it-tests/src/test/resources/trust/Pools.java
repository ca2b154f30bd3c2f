import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Input for the JDK's tools. When run, threads queue on a slow class initialiser. */
public class Pools {
  static class Slow {
    static final int VALUE = child();

    static int child() {
      try {
        return new ProcessBuilder("sleep", "1.5").start().waitFor() + 3;
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  public static void main(String[] arguments) {
    ExecutorService pool = Executors.newFixedThreadPool(6);
    List<CompletableFuture<Integer>> sums =
        IntStream.range(0, 50)
            .mapToObj(n -> CompletableFuture.supplyAsync(() -> n * Slow.VALUE, pool))
            .toList();
    System.out.println(sums.parallelStream().mapToInt(CompletableFuture::join).sum());
    pool.shutdown();
  }
}
