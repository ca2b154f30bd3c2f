package org.initwatch.runtime.cpython;

import com.google.auto.service.AutoService;
import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.finding.Situation;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.SourceRole;
import org.jspecify.annotations.Nullable;

/** The Python interpreter. */
@AutoService(KnownRuntime.class)
public final class CPythonRuntime implements KnownRuntime {
  @Override
  public Layer layer() {
    return Layer.VIRTUAL_MACHINE;
  }

  @Override
  public RuntimeProbe newProbe() {
    return new CPythonProbe();
  }

  @Override
  public boolean isInterpreter(String path) {
    return PythonFiles.isInterpreter(path);
  }

  @Override
  public boolean makesForeignCalls(String fileName) {
    return fileName.startsWith("libffi");
  }

  @Override
  public SourceRole roleOfScript(String file) {
    return PythonFiles.of(file).role();
  }

  @Override
  public @Nullable String shortPath(String file) {
    return file.endsWith(".py") || file.startsWith("<frozen ")
        ? PythonFiles.of(file).shortPath()
        : null;
  }

  @Override
  public @Nullable List<Frame> sourceStack(List<Frame> frames, List<Event.CrashedCall> calls) {
    String host =
        frames.stream()
            .filter(frame -> frame.function().startsWith("_PyEval_EvalFrame"))
            .map(Frame::module)
            .findFirst()
            .orElse("");
    return SourceStack.of(
        frames,
        calls.stream()
            .map(it -> new SourceStack.Call(it.file(), it.function(), it.line(), it.entry(), ""))
            .toList(),
        host);
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return PythonResources.describe(resource, label);
  }

  @Override
  public @Nullable String fix(Situation situation) {
    return PythonAdvice.fix(situation);
  }
}
