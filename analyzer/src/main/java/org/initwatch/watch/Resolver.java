package org.initwatch.watch;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Clue;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.probe.CrashStacks;
import org.initwatch.probe.Symbolizer;
import org.initwatch.process.live.LiveProcess;
import org.initwatch.runtime.ElfFiles;

/** Analyses a recording, after logging the symbols and crash stacks that its findings need. */
final class Resolver {
  private Resolver() {}

  static Analysis analyse(Recording recording, ElfFiles files) {
    Run run = recording.run();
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
        List<Frame> stack =
            CrashStacks.of(
                LiveProcess.ARCHITECTURE, image, (Event.FatalSignal) fatal.event(), files);
        recording.add(image.pid(), new Event.CrashStack(stack));
      }
    }
    Analysis analysis = Analysis.of(List.of(run));
    if (analysis.unresolved().isEmpty()) {
      return analysis;
    }
    try (Symbolizer symbolizer = new Symbolizer()) {
      for (Place place : analysis.unresolved()) {
        LoadedObject object = files.of(Objects.requireNonNull(place.library()));
        if (object != null) {
          recording.add(0, symbolizer.symbol(object, place.offset()));
        }
      }
    }
    return Analysis.of(List.of(run));
  }
}
