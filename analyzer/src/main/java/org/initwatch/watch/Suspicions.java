package org.initwatch.watch;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.probe.Depth;

/** Explains a likely hang once, unasked. That changes nothing for the program or the verdict. */
final class Suspicions {
  static final Duration AFTER = Duration.ofSeconds(30);

  private final Recording recording;
  private final Patrol patrol;
  private final Announcer announcer;
  private final Set<Integer> surveyed = new HashSet<>();
  private final Set<String> told = new HashSet<>();

  Suspicions(Recording recording, Patrol patrol, Announcer announcer) {
    this.recording = recording;
    this.patrol = patrol;
    this.announcer = announcer;
  }

  /** A process whose descendant works may be waiting for that. */
  void consider(ProcessTree tree, Idleness idleness) {
    List<Integer> pids = tree.unguardedMembers();
    Set<Integer> still = new HashSet<>();
    for (int i = pids.size() - 1; i >= 0; i--) {
      int pid = pids.get(i);
      if (idleness.stillFor(pid) >= AFTER.toNanos()
          && tree.recentChildren(pid).stream().filter(pids::contains).allMatch(still::contains)) {
        still.add(pid);
      }
    }
    surveyed.retainAll(still);
    if (surveyed.addAll(still)) {
      explain(
          patrol.survey(
              pids.stream().filter(still::contains).toList(), Depth.GLANCE, AFTER.toMillis()));
    }
  }

  private void explain(Map<Integer, Event.Survey> surveys) {
    Run run = recording.run();
    Map<ProcessImage, Event.Survey> byImage = new LinkedHashMap<>();
    surveys.forEach(
        (pid, survey) ->
            byImage.put(
                Objects.requireNonNullElse(run.image(pid), ProcessImage.unrecorded(pid, 0)),
                survey));
    Analysis analysis = Analysis.explain(run, byImage);
    if (told.addAll(analysis.explanations().stream().map(Finding::fingerprint).toList())) {
      surveys.forEach(recording::add);
      announcer.explain(analysis);
    }
  }
}
