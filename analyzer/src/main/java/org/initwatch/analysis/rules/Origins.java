package org.initwatch.analysis.rules;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Side;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.jspecify.annotations.Nullable;

/** Says in which process, rank and test a finding is. */
final class Origins {
  private Origins() {}

  /** The test is the one that {@code within} is part of, or else one that is running. */
  static Finding.Origin of(Run run, ProcessImage process, @Nullable Span within) {
    Event.Snapshot snapshot = process.snapshot();
    String program =
        process.program().isEmpty() && snapshot != null ? snapshot.name() : process.program();
    String test =
        testAround(within)
            .or(() -> lastTest(process.threads().stream().flatMap(t -> t.openSpans().stream())))
            .map(Span::name)
            .orElse(process.background().test());
    Event.Core core = process.core();
    int rank = run.rankOf(process);
    return new Finding.Origin(
        program,
        process.pid(),
        run.start().host(),
        rank,
        rank >= 0 && run.hasExecutors(),
        test,
        core == null ? "" : core.file());
  }

  /** The same, with the test that was running at a moment, on whichever thread. */
  static Finding.Origin at(Run run, ProcessImage process, @Nullable Span within, long time) {
    Stream<Span> running =
        process.spans().stream()
            .filter(span -> span.start() <= time && (span.isOpen() || time <= span.end()));
    return of(run, process, testAround(within).or(() -> lastTest(running)).orElse(null));
  }

  /** The same for the side of a hazard that came last. */
  static Finding.Origin ofLatest(Run run, List<Side> sides) {
    List<Side> latestFirst =
        sides.stream().sorted(Comparator.comparingLong(Side::time).reversed()).toList();
    Span within =
        latestFirst.stream().map(Side::span).filter(Objects::nonNull).findFirst().orElse(null);
    return at(run, sides.get(0).process(), within, latestFirst.get(0).time());
  }

  private static Optional<Span> testAround(@Nullable Span span) {
    return span == null ? Optional.empty() : lastTest(span.path().stream());
  }

  private static Optional<Span> lastTest(Stream<Span> spans) {
    return spans.filter(span -> span.activity() == Activity.TEST).reduce((outer, inner) -> inner);
  }
}
