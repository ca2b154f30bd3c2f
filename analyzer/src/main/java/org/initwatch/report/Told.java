package org.initwatch.report;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.policy.Baseline;
import org.initwatch.policy.Judgement;

/** What the user of a watched run has been told, and so is not told again. */
public final class Told {
  private final Set<String> fingerprints = new HashSet<>();
  private final Set<Baseline.Entry> unmatchedEntries = new HashSet<>();
  private final Set<Event.Gap> gaps = new HashSet<>();

  public boolean isNothing() {
    return fingerprints.isEmpty() && unmatchedEntries.isEmpty() && gaps.isEmpty();
  }

  /** Returns the part that is new, which from now on counts as told. */
  Judgement takeNews(Judgement all) {
    Judgement news = all.without(fingerprints, unmatchedEntries);
    news.analysis().findings().forEach(finding -> fingerprints.add(finding.fingerprint()));
    unmatchedEntries.addAll(news.unmatchedEntries());
    return news;
  }

  List<Event.Gap> takeNews(List<Event.Gap> all) {
    return all.stream().filter(gaps::add).toList();
  }
}
