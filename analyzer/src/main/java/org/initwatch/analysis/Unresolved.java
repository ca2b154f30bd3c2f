package org.initwatch.analysis;

import java.util.List;
import java.util.Map;
import org.initwatch.model.Callers;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;

/** What findings would use, and their logs lack: the symbols of places, and unwound stacks. */
public record Unresolved(List<Place> places, Map<Callers, ProcessImage> stacks) {
  public static final Unresolved NOTHING = new Unresolved(List.of(), Map.of());
}
