package org.initwatch.watch;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.Unresolved;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Clue;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.probe.RecordedStacks;
import org.initwatch.probe.Symbolizer;
import org.initwatch.process.machine.Architectures;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.runtime.Platforms;

/** Analyses a recording, after logging the symbols and stacks that its findings need. */
final class Resolver {
  private static final int ROUNDS = 2;

  private Resolver() {}

  static Analysis analyse(Recording recording, ElfFiles files) {
    Run run = recording.run();
    Event.Platform platform = Platforms.of(run, recording.ranHere(), files);
    // By its parts, since linking the first equals of a record takes 20 ms of every run.
    if (!platform.kernel().equals(run.platform().kernel())
        || !platform.glibcs().equals(run.platform().glibcs())) {
      recording.add(0, platform);
    }
    // A stall may be due to a child's crash.
    Set<Integer> mourned = new HashSet<>();
    for (ProcessImage image : run.images()) {
      if (image.timedOut() || image.survey() != null) {
        image.killedChildren().forEach(killed -> mourned.add(killed.child()));
        image
            .background()
            .cluesOf(0, Clue.Kind.DEAD_CHILD)
            .forEach(clue -> mourned.add(clue.subject()));
      }
    }
    for (ProcessImage image : List.copyOf(run.images())) {
      Entry fatal = image.fatalSignal();
      if (fatal != null
          && image == run.image(image.pid())
          && image.crashStack().isEmpty()
          && (!image.openSpans(fatal.tid()).isEmpty() || mourned.contains(image.pid()))) {
        try (RecordedStacks stacks = new RecordedStacks(Architectures::of, files)) {
          recording.add(
              image.pid(),
              new Event.CrashStack(stacks.of(image, (Event.FatalSignal) fatal.event())));
        }
      }
    }
    Analysis analysis = Analysis.of(List.of(run));
    // A stack can make a finding, which then wants symbols.
    for (int round = 0;
        round < ROUNDS && resolve(analysis.unresolved(), recording, files);
        round++) {
      analysis = Analysis.of(List.of(run));
    }
    return analysis;
  }

  /** Whether it added anything. */
  private static boolean resolve(Unresolved wanted, Recording recording, ElfFiles files) {
    long before = recording.run().eventCount();
    try (Symbolizer symbolizer = new Symbolizer();
        RecordedStacks stacks = new RecordedStacks(Architectures::of, files)) {
      for (Place place : wanted.places()) {
        LoadedObject object = files.of(Objects.requireNonNull(place.library()));
        if (object != null) {
          recording.add(0, symbolizer.symbol(object, place.offset()));
        }
      }
      wanted
          .stacks()
          .forEach(
              (callers, image) ->
                  recording.add(
                      0,
                      new Event.Unwound(callers.tid(), callers.time(), stacks.of(image, callers))));
    }
    return recording.run().eventCount() > before;
  }
}
