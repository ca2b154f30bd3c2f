package org.initwatch.analysis.rules;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.model.Library;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;

/**
 * A start-up that was under way when a load ran pending constructors.
 *
 * @param runtime the library that is starting
 * @param first the outermost activity inside it
 */
record StartUp(String runtime, Span first) {
  /** Empty if no constructor could have met one. */
  static Optional<StartUp> around(ProcessImage process, Span load, List<Span> constructors) {
    // The order keeps the fingerprints that baselines have.
    return ofTool(load, activity -> activity != Activity.HSA_TOOL_LOAD)
        .or(() -> underLock(process, load, constructors))
        .or(() -> ofTool(load, activity -> true))
        .or(
            () ->
                Optional.ofNullable(load.caller().library())
                    .filter(Library::startsTools)
                    .map(library -> new StartUp(library.name(), load)));
  }

  private static Optional<StartUp> ofTool(Span load, Predicate<Activity> wanted) {
    return load.path().stream()
        .filter(span -> span.activity().isToolStart() && wanted.test(span.activity()))
        .findFirst()
        .map(span -> new StartUp(span.caller().libraryName(), span));
  }

  private static Optional<StartUp> underLock(
      ProcessImage process, Span load, List<Span> constructors) {
    List<Library> pending =
        constructors.stream().map(Span::subject).filter(Objects::nonNull).toList();
    // The compiler gives every library one constructor, which calls nothing.
    List<Library> withOwnCode =
        constructors.stream()
            .filter(span -> span.flags() != 1)
            .map(Span::subject)
            .filter(Objects::nonNull)
            .toList();
    for (Span span : load.path()) {
      // Under what was taken before their own load began, they would have run in any case.
      List<Library> early =
          pending.stream().filter(library -> wasLoadedBefore(library, span)).toList();
      for (Span.Held held : early.isEmpty() ? List.<Span.Held>of() : span.held()) {
        if (held.library().startsTools()
            || (held.resource().isInitialisation()
                && anyNeeds(
                    process,
                    early.stream().filter(withOwnCode::contains).toList(),
                    held.library()))) {
          return Optional.of(new StartUp(held.library().name(), span));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean wasLoadedBefore(Library library, Span span) {
    Span by = library.loadedBy();
    return by == null ? library.loadTime() <= span.start() : by.depth() < span.depth();
  }

  /** A constructor can call only what its library links against, directly or not. */
  private static boolean anyNeeds(ProcessImage process, List<Library> users, Library used) {
    Set<Library> seen = new HashSet<>(users);
    Deque<Library> queue = new ArrayDeque<>(users);
    while (!queue.isEmpty() && !seen.contains(used)) {
      for (String needed : queue.remove().loaded().needed()) {
        Stream.concat(process.libraries().stream(), process.mapped().stream())
            .filter(library -> library.answersTo(needed) && seen.add(library))
            .forEach(queue::add);
      }
    }
    return seen.contains(used);
  }
}
