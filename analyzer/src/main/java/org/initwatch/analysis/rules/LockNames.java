package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Side;
import org.initwatch.model.JavaSite;
import org.initwatch.model.LockOrder.Lock;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Runtimes;

/** Names the locks of one predicted cycle, so that a reader can find each and tell them apart. */
final class LockNames {
  private final Inquiry inquiry;
  private final ProcessImage process;
  private final List<Side> sides;
  private final Map<Lock, List<Use>> uses = new LinkedHashMap<>();
  private final Map<Lock, Name> shown = new HashMap<>();

  private record Name(Resource type, String text, Act.Mark mark) {}

  LockNames(Inquiry inquiry, ProcessImage process, List<Side> sides) {
    this.inquiry = inquiry;
    this.process = process;
    this.sides = sides;
    Stream.concat(sides.stream().map(Side::held), sides.stream().map(Side::wanted))
        .filter(Objects::nonNull)
        .forEach(use -> uses.computeIfAbsent(use.lock(), unused -> new ArrayList<>()).add(use));
    List<Name> names = uses.keySet().stream().map(this::nameOf).toList();
    int numbered = 0;
    for (Lock lock : uses.keySet()) {
      Name name = nameOf(lock);
      boolean needsNumber = name.mark.isTaker() || Collections.frequency(names, name) > 1;
      shown.put(
          lock, new Name(name.type, name.text, name.mark.numbered(needsNumber ? ++numbered : 0)));
    }
  }

  Act act(Act.Verb verb, Use use) {
    Name name = Objects.requireNonNull(shown.get(use.lock()));
    return new Act(verb, use.mode(), name.text, 0, name.mark);
  }

  /** Its symbol, its class or the class of its object; empty for one that a process has one of. */
  String label(Lock lock, Function<Event.Symbol, String> naming) {
    String label = process.label(lock.type(), lock.place().address());
    return isUnique(lock)
        ? ""
        : label.isEmpty() ? naming.apply(inquiry.symbol(lock.place())) : label;
  }

  /** The Java field that has it, or empty. */
  String field(Lock lock) {
    return javaSites(lock)
        .map(JavaSite::field)
        .filter(field -> !field.isEmpty())
        .sorted()
        .findFirst()
        .orElse("");
  }

  private Stream<JavaSite> javaSites(Lock lock) {
    return uses.getOrDefault(lock, List.of()).stream()
        .map(use -> use.site().java())
        .filter(Objects::nonNull);
  }

  private static boolean isUnique(Lock lock) {
    return switch (lock.type().kind()) {
      case LOADER_LOCK, GLOBAL_LOCK, INTERPRETER_LOCK -> true;
      default -> false;
    };
  }

  private Name nameOf(Lock lock) {
    String label = label(lock, Event.Symbol::shownName);
    String field = field(lock);
    Place maker = process.lockOrder().makerOf(lock);
    Optional<Act.Mark> madeInJava =
        javaSites(lock)
            .filter(site -> site.madeAtLine() > 0)
            .map(site -> new Act.Mark(true, site.method(), site.file(), site.madeAtLine(), 0))
            .findFirst();
    if (!field.isEmpty() || madeInJava.isPresent()) {
      return field.isEmpty()
          ? new Name(lock.type(), label, madeInJava.orElseThrow())
          : new Name(lock.type(), field, Act.Mark.NONE);
    }
    boolean namesOnlyAType =
        lock.type().kind() == Resource.Kind.OBJECT_LOCK && Runtimes.isSupportClass(label);
    if (isUnique(lock) || (!label.isEmpty() && !namesOnlyAType)) {
      return new Name(lock.type(), label, Act.Mark.NONE);
    }
    if (lock.place().library() != null) {
      return new Name(lock.type(), offsetOf(lock.place()), Act.Mark.NONE);
    }
    if (maker != null) {
      return new Name(lock.type(), label, markAt(maker, true));
    }
    Act.Mark taker = markAt(Objects.requireNonNull(uses.get(lock)).get(0).site(), false);
    return new Name(lock.type(), label, Callsites.isWrapper(taker.code()) ? askerOf(lock) : taker);
  }

  private Act.Mark askerOf(Lock lock) {
    return sides.stream()
        .filter(side -> side.wanted() != null && side.wanted().lock().equals(lock))
        .flatMap(side -> Callsites.own(side.stack()).stream())
        .map(frame -> new Act.Mark(false, Names.plainFunction(frame.shown().function()), "", 0, 0))
        .findFirst()
        .orElse(Act.Mark.NONE);
  }

  private Act.Mark markAt(Place site, boolean isMaker) {
    Event.Symbol symbol = inquiry.symbol(site.call());
    String function = Names.plainFunction(symbol.shownName());
    String code = function.isEmpty() && site.library() != null ? offsetOf(site.call()) : function;
    // Where it is taken stands in the steps.
    return new Act.Mark(isMaker, code, isMaker ? symbol.file() : "", symbol.line(), 0);
  }

  private static String offsetOf(Place place) {
    return place.libraryName() + "+0x" + Long.toHexString(place.offset());
  }
}
