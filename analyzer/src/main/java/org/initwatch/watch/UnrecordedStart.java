package org.initwatch.watch;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.initwatch.binary.MissingLibraries;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/** Explains a command that left no record. The loader gives up before the shim runs. */
final class UnrecordedStart {
  private static final String LIBRARY_PATH = "LD_LIBRARY_PATH=";
  private static final int LOADERS_WAIT_STATUS = 127 << 8;

  private UnrecordedStart() {}

  static void explain(WatchedCommand command, Recording recording) {
    Run run = recording.run();
    ProcessImage image = run.image(command.pid());
    if ((image != null && !image.start().executable().isEmpty())
        || run.whyUnwatched(command.pid()) != null) {
      return;
    }
    List<Event.MissingLibrary> missing =
        image != null && Objects.equals(image.waitStatus(), LOADERS_WAIT_STATUS)
            ? missingLibraries(run.start())
            : List.of();
    if (missing.isEmpty()) {
      recording.gap(
          Loss.PROCESS,
          "the command was not watched: it ended before the shim could start, or could not open the journal");
      return;
    }
    recording.add(
        command.pid(), new Event.ProcessStart(command.launcher(), 0, 0, 0, run.start().program()));
    missing.forEach(library -> recording.add(command.pid(), library));
  }

  private static List<Event.MissingLibrary> missingLibraries(Event.RunStart start) {
    String path =
        start.environment().stream()
            .filter(variable -> variable.startsWith(LIBRARY_PATH))
            .map(variable -> variable.substring(LIBRARY_PATH.length()))
            .findFirst()
            .orElse("");
    return MissingLibraries.of(Path.of(start.program()), path, Path.of(start.folder()));
  }
}
