package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.model.Library;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/**
 * The participants and fingerprint of a predicted cycle, and those that the first release gave it.
 */
final class HazardIdentity {

  private final Inquiry inquiry;
  private final ProcessImage process;
  private final LockNames names;
  private final List<Side> sides;

  HazardIdentity(Inquiry inquiry, ProcessImage process, LockNames names, List<Side> sides) {
    this.inquiry = inquiry;
    this.process = process;
    this.names = names;
    this.sides = sides;
  }

  Finding.Identity current(RuleId rule) {
    return identity(rule, this::detail, this::participant);
  }

  /** Stored baselines have these, so nothing that goes into them may change. */
  Finding.Identity released(RuleId rule) {
    return identity(rule, this::releasedDetail, HazardIdentity::releasedParticipant);
  }

  private interface Naming {
    String of(Side side, Resource resource, Place site);
  }

  private Finding.Identity identity(
      RuleId rule, BiFunction<Side, Use, String> detail, Naming participant) {
    Set<String> participants = new LinkedHashSet<>();
    List<String> details = new ArrayList<>();
    for (Side side : sides) {
      Use held = side.held();
      Use wanted = side.wanted();
      if (held != null) {
        participants.addAll(holders(side, held, participant));
        details.add(
            wanted != null
                ? Fingerprints.order(detail.apply(side, held), detail.apply(side, wanted))
                : Fingerprints.join(detail.apply(side, held), function(sides.get(1).site())));
      }
      participants.add(
          participant.of(side, wanted == null ? Resource.THREAD : wanted.mode(), side.site()));
    }
    participants.remove("");
    return Finding.Identity.of(
        rule,
        participants.isEmpty() ? List.of(process.program()) : List.copyOf(participants),
        details);
  }

  private List<String> holders(Side side, Use held, Naming participant) {
    List<Span> load = Schedule.loadThatTook(side);
    if (!load.isEmpty()) {
      return load.stream()
          .skip(1)
          .filter(span -> span.subject() != null && !span.activity().isLoad())
          .map(span -> span.operation().library())
          .toList();
    }
    return List.of(
        participant.of(side, held.mode(), held.site()),
        held.mode().isClassInitialisation()
            ? names.label(held.lock(), Event.Symbol::shownName)
            : "");
  }

  private String participant(Side side, Resource resource, Place site) {
    if (Callsites.isScripts(side, site)) {
      boolean isAnybodys =
          resource.kind() == Resource.Kind.INTERPRETER_LOCK || Callsites.isImporting(side.stack());
      return isAnybodys ? "" : Callsites.script(side).map(Frame::module).orElse("");
    }
    String library = site.libraryName();
    return Runtimes.isSupport(library) || Runtimes.isInterpreter(library) ? "" : library;
  }

  // That release put the mutexes of some C++ libraries down to that library itself.
  private static String releasedParticipant(Side side, Resource resource, Place site) {
    return Runtimes.isSupport(site.libraryName())
            || (resource == Resource.MUTEX && Runtimes.formerLockSiteOf(site).isPresent())
        ? ""
        : site.libraryName();
  }

  /** A lock's own name outlasts inlining, and the function that takes it may not. */
  private String detail(Side side, Use use) {
    Resource type = use.lock().type();
    String field = names.field(use.lock());
    String name = field.isEmpty() ? symbolOf(use) : field;
    if (field.isEmpty()
        && type.kind() == Resource.Kind.OBJECT_LOCK
        && Runtimes.isSupportClass(name)) {
      return Fingerprints.byFunction(type, function(use.site()));
    }
    if (!name.isEmpty() || type.kind() == Resource.Kind.INTERPRETER_LOCK) {
      return Fingerprints.byName(type, name);
    }
    return Fingerprints.byFunction(type, takerOf(side, use));
  }

  private String takerOf(Side side, Use use) {
    if (Callsites.isScripts(side, use.site())) {
      return Callsites.isImporting(side.stack())
          ? "import"
          : Callsites.script(side).map(Frame::function).orElse("");
    }
    String function = Runtimes.isInterpreter(use.site().libraryName()) ? "" : function(use.site());
    return use.equals(side.wanted())
            && use.site().library() != null
            && (function.isEmpty() || Callsites.isWrapper(function))
        ? nearestNamed(side.stack(), use.site().library())
        : function;
  }

  private static String nearestNamed(List<Frame> stack, Library library) {
    return stack.stream()
        .filter(frame -> frame.module().equals(library.path()))
        .map(frame -> Names.plainFunction(frame.function()))
        .filter(function -> !function.isEmpty() && !Callsites.isWrapper(function))
        .findFirst()
        .orElse("");
  }

  private String releasedDetail(Side side, Use use) {
    Resource type = use.lock().type();
    String name = symbolOf(use);
    return !name.isEmpty() || type.kind() == Resource.Kind.INTERPRETER_LOCK
        ? Fingerprints.byName(type, name)
        : Fingerprints.byFunction(
            type,
            Runtimes.formerLockSiteOf(use.site())
                .filter(former -> type == Resource.MUTEX)
                .orElseGet(() -> function(use.site())));
  }

  private String symbolOf(Use use) {
    return Names.plainFunction(names.label(use.lock(), Event.Symbol::name));
  }

  private String function(Place site) {
    return Names.plainFunction(inquiry.symbol(site.call()).name());
  }
}
