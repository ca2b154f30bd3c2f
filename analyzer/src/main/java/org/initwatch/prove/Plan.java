package org.initwatch.prove;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Frame;

/**
 * One way to force a hazard: where each thread is held. {@code plan.h} has the layout of the shim's
 * part, and the agent's {@code Stop} that of the stops.
 *
 * @param program the name of the executable in which threads are held
 * @param limit how long the first hold at each place may last
 */
record Plan(String program, Duration limit, List<Party> parties, List<Stop> stops) {
  static final Plan NONE = new Plan("", Duration.ZERO, List.of(), List.of());
  static final int GATED = 1;
  static final int CLAIMS_LATER = 2;
  static final int HEADER_BYTES = 3 * Long.BYTES;
  static final int PARTY_BYTES = 10 * Long.BYTES;

  /** A resource, where it is taken and which it is, as {@link Keys}; zero fits anything. */
  record Claim(long resource, long site, long lock) {
    static final Claim NOTHING = new Claim(0, 0, 0);
  }

  record Party(Claim held, Claim wanted, long flags, long passes, long lineage, long otherLineage) {
    Party gated(long own, long other) {
      return new Party(held, wanted, flags | GATED, passes, own, other);
    }

    Party fromTheStart() {
      return new Party(held, wanted, flags, 0, lineage, otherLineage);
    }
  }

  /** Something that the agent does in Java code; with line -1, at the start of the method. */
  record Stop(String action, String subject, String className, String method, int line) {
    static Stop inInitialiser(String action, String subject, String className) {
      return new Stop(action, subject, className, "<clinit>", -1);
    }

    static Stop at(String action, String subject, Frame frame) {
      return new Stop(action, subject, frame.module(), frame.function(), frame.line());
    }
  }

  Plan with(List<Party> others) {
    return new Plan(program, limit, others, stops);
  }

  /** The same, with a class initialised at the start of main. */
  Plan callingFirst(String className) {
    return new Plan(
        program,
        limit,
        parties,
        Stream.concat(stops.stream(), Stream.of(new Stop("call-first", className, "", "main", -1)))
            .toList());
  }

  boolean suppliesThread() {
    return stops.stream().anyMatch(stop -> stop.action.startsWith("supply"));
  }

  int partyCount() {
    return suppliesThread() ? 2 : parties.size();
  }

  /** The longest that its holds can add to a run. */
  Duration longestDelay() {
    return limit.multipliedBy(6L * parties.size());
  }

  void write(Path folder) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate(HEADER_BYTES + PARTY_BYTES * parties.size())
            .order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(Keys.ofName(program)).putLong(limit.toMillis()).putLong(parties.size());
    for (Party party : parties) {
      for (Claim claim : List.of(party.held, party.wanted)) {
        bytes.putLong(claim.resource).putLong(claim.site).putLong(claim.lock);
      }
      bytes
          .putLong(party.flags)
          .putLong(party.passes)
          .putLong(party.lineage)
          .putLong(party.otherLineage);
    }
    Files.write(folder.resolve("plan"), bytes.array());
    Files.writeString(
        folder.resolve("plan-for-java"),
        stops.stream()
            .map(
                stop ->
                    String.join(
                        ";",
                        stop.action,
                        stop.subject,
                        stop.className,
                        stop.method,
                        stop.line + "\n"))
            .collect(Collectors.joining()));
  }
}
