package org.initwatch.it.trust;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Node's runtime, driven by the jobs of node-jobs.js. */
final class Node implements Source {
  @Override
  public String name() {
    return "node";
  }

  @Override
  public List<Unit> units(Path folder) {
    return jobs("workers", "atomics", "pool", "children", "signals", "garbage", "watchdog", "exit");
  }

  @Override
  public List<Unit> sample(Path folder) {
    return jobs("atomics", "signals");
  }

  private static List<Unit> jobs(String... names) {
    String script = Commands.RESOURCES.resolve("node-jobs.js").toString();
    return Stream.of(names).map(name -> Unit.program(name, "node", script, name)).toList();
  }
}
