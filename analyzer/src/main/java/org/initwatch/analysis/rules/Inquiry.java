package org.initwatch.analysis.rules;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.analysis.waits.Deadlocks;
import org.initwatch.analysis.waits.WaitChain;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Loss;
import org.initwatch.model.Callers;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** One analysis of one run: what its rules share, and what they found wanting. */
public final class Inquiry {
  private final Run run;
  private final Set<Place> unresolved = new LinkedHashSet<>();
  private final Map<Callers, ProcessImage> stacks = new LinkedHashMap<>();
  private final Set<Event.Gap> limits = new LinkedHashSet<>();
  private final List<WaitChain> chains;

  public Inquiry(Run run) {
    this.run = run;
    this.chains = Deadlocks.in(run, this::symbol);
  }

  Run run() {
    return run;
  }

  /** The deadlocks that run through a process, and those that would be but for an alarm. */
  List<WaitChain> chainsThrough(ProcessImage process) {
    return chains.isEmpty()
        ? chains
        : chains.stream().filter(chain -> chain.runsThrough(process)).toList();
  }

  /** One that the log lacks is empty, and joins {@link #unresolved}. */
  Event.Symbol symbol(Place place) {
    Event.Symbol symbol = run.symbol(place);
    if (symbol == null && place.library() != null) {
      unresolved.add(place);
    }
    return symbol == null ? Event.Symbol.UNKNOWN : symbol;
  }

  /** The stack of a request, innermost first. One that is not unwound yet joins {@link #stacks}. */
  List<Frame> callers(ProcessImage process, @Nullable Callers callers) {
    if (callers == null || !callers.javaFrames().isEmpty()) {
      return callers == null ? List.of() : callers.javaFrames();
    }
    List<Frame> unwound = run.unwound(callers);
    if (unwound == null) {
      stacks.put(callers, process);
    }
    List<Frame> frames = unwound == null ? List.of() : unwound;
    List<Frame> withScript = Runtimes.sourceStack(frames, callers.scriptCalls());
    return withScript.isEmpty() ? frames : withScript;
  }

  public Map<Callers, ProcessImage> stacks() {
    return Collections.unmodifiableMap(stacks);
  }

  /** Notes that a rule stopped at one of its limits. */
  void noteLimit(String text) {
    limits.add(new Event.Gap(Loss.PREDICTION, text));
  }

  public Set<Place> unresolved() {
    return Collections.unmodifiableSet(unresolved);
  }

  public Set<Event.Gap> limits() {
    return Collections.unmodifiableSet(limits);
  }
}
