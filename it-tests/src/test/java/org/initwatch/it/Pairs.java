package org.initwatch.it;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Measures one command against another, and prints the ratio. The machine's speed drifts, so each
 * ratio is of two neighbours, and they take turns to go first.
 */
record Pairs(Path scratch) {
  static final int USUAL = Integer.getInteger("pairs", 11);

  void ofWallTime(String name, int pairs, List<String> plain, List<String> watched)
      throws Exception {
    print(name, "ms", pairs, () -> millis(plain), () -> millis(watched));
  }

  /** For commands that time themselves, and print the nanoseconds. */
  void ofOwnTime(String name, List<String> plain, List<String> watched) throws Exception {
    print(
        name,
        "ns",
        USUAL,
        () -> Double.parseDouble(execute(plain)),
        () -> Double.parseDouble(execute(watched)));
  }

  private static void print(
      String name, String unit, int pairs, Callable<Double> plain, Callable<Double> watched)
      throws Exception {
    List<Double> bases = new ArrayList<>();
    List<Double> others = new ArrayList<>();
    plain.call();
    for (int pair = 0; pair < pairs; pair++) {
      if (pair % 2 == 0) {
        bases.add(plain.call());
      }
      others.add(watched.call());
      if (pair % 2 == 1) {
        bases.add(plain.call());
      }
    }
    List<Double> ratios =
        IntStream.range(0, pairs)
            .mapToObj(pair -> others.get(pair) / bases.get(pair))
            .sorted()
            .toList();
    System.out.printf(
        "%s: %.3f times (quartiles %.3f to %.3f, %d pairs; %.1f against %.1f %s)%n",
        name,
        median(ratios),
        ratios.get(pairs / 4),
        ratios.get(3 * pairs / 4),
        pairs,
        median(others),
        median(bases),
        unit);
  }

  static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  private double millis(List<String> command) throws Exception {
    long start = System.nanoTime();
    execute(command);
    return (System.nanoTime() - start) / 1e6;
  }

  String execute(List<String> command) throws Exception {
    try (Product.Running running = Product.start(scratch, Map.of(), command)) {
      if (!running.process().waitFor(15, TimeUnit.MINUTES) || running.process().exitValue() != 0) {
        throw new IOException(command + " failed: " + running.err().lines().findFirst().orElse(""));
      }
      return running.out();
    }
  }
}
