package org.initwatch.analysis.story;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.runtime.Runtimes;

/** Picks the libraries and classes that a finding is about. They go into its fingerprint. */
public final class Participants {
  private static final int ENOUGH = 7;

  private Participants() {}

  /** Those that act in these stories, and the innermost of those that only pass a call on. */
  public static List<String> of(List<Story> stories, String program) {
    List<Line> all =
        stories.stream()
            .flatMap(story -> story.lines().stream())
            .filter(line -> !Runtimes.isSupport(line.name))
            .toList();
    Set<String> chosen =
        all.stream()
            .filter(line -> line.essential)
            .map(Line::name)
            .collect(Collectors.toCollection(HashSet::new));
    for (int i = all.size() - 1; i >= 0 && chosen.size() < ENOUGH; i--) {
      Line line = all.get(i);
      if (line.span == null && !line.isScript() && !line.name.equals(program)) {
        chosen.add(line.name);
      }
    }
    List<String> names = all.stream().map(Line::name).filter(chosen::contains).distinct().toList();
    return names.isEmpty() ? List.of(program) : names;
  }
}
