package org.initwatch.process.live;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.event.Failure;
import org.initwatch.process.Mappings;
import org.initwatch.process.Memory;
import org.initwatch.process.ProcessView;
import org.jspecify.annotations.Nullable;

/** A running process's memory. It is read through any thread, since the first may have ended. */
final class LiveContents implements ProcessView.Contents {
  private final String folder;
  private final RandomAccessFile file;
  private final String executable;
  private final int tid;
  private @Nullable Mappings mappings;

  LiveContents(int tid) throws FileNotFoundException {
    this.tid = tid;
    folder = "/proc/" + tid;
    file = new RandomAccessFile(folder + "/mem", "r");
    executable = Procfs.executable(tid);
  }

  @Override
  public String executable() {
    return executable;
  }

  @Override
  public Memory memory() {
    return (address, into) -> {
      try {
        file.seek(address);
        return Math.max(0, file.read(into));
      } catch (IOException unmapped) {
        return 0;
      }
    };
  }

  @Override
  public Mappings mappings() {
    if (mappings == null) {
      mappings = new Mappings(Procfs.read(tid, "maps"));
    }
    return mappings;
  }

  @Override
  public List<Path> filesOf(Mappings.Mapping mapping) {
    String range = Long.toHexString(mapping.start()) + "-" + Long.toHexString(mapping.end());
    return List.of(
        Path.of(folder + "/root" + mapping.path()), Path.of(folder + "/map_files/" + range));
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new Failure("cannot close " + folder + "/mem", e);
    }
  }
}
