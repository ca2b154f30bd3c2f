package org.initwatch.report.text;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.initwatch.finding.Finding;

/** Names a finding's threads so that they can be told apart. */
final class ThreadTitles {
  private final Map<String, Set<String>> startsByName = new HashMap<>();

  private final int pid;

  ThreadTitles(Finding finding) {
    pid = finding.origins().get(0).pid();
    Stream.concat(finding.threads().stream(), finding.bystanders().stream())
        .forEach(
            actor ->
                startsByName
                    .computeIfAbsent(key(actor), unused -> new HashSet<>())
                    .add(StackText.startOf(actor)));
  }

  private static String key(Finding.Actor actor) {
    return actor.pid() + actor.name();
  }

  /** Such as {@code Thread "app" (4121)}. One with no id is a thread that the run did not have. */
  static String plain(Finding.Actor actor) {
    return actor.tid() == 0
        ? "A second thread"
        : "Thread \"" + actor.name() + "\" (" + actor.tid() + ")";
  }

  String of(Finding.Actor actor) {
    boolean isFirst = actor.tid() == (actor.pid() == 0 ? pid : actor.pid());
    String start =
        !isFirst && startsByName.getOrDefault(key(actor), Set.of()).size() > 1
            ? StackText.startOf(actor)
            : "";
    return plain(actor)
        + (actor.pid() == 0
            ? ""
            : " of "
                + (actor.program().isEmpty() ? "a process" : actor.program())
                + " (pid "
                + actor.pid()
                + ")")
        + (start.isEmpty() ? "" : ", started in " + start + ",");
  }
}
