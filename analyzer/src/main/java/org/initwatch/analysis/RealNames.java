package org.initwatch.analysis;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Runtimes;

/** Says what the libraries of a finding are, where they were loaded under another's name. */
public final class RealNames {
  private RealNames() {}

  /** By the name that each was loaded under. */
  public static Map<String, String> of(Finding finding, Analysis analysis) {
    Set<String> named = new HashSet<>(finding.participants());
    finding.threads().stream()
        .limit(finding.facts() instanceof Facts.Stall stall ? stall.length() : Long.MAX_VALUE)
        .flatMap(actor -> actor.stack().stream())
        .forEach(frame -> named.add(Names.fileName(frame.module())));
    Finding.Origin origin = finding.origins().get(0);
    Map<String, String> real = new TreeMap<>();
    for (Run run : analysis.runs()) {
      ProcessImage process =
          run.start().host().equals(origin.host()) ? run.image(origin.pid()) : null;
      if (process != null) {
        process
            .background()
            .links()
            .forEach(link -> real.put(Names.fileName(link.path()), Names.fileName(link.target())));
        process.mapped().stream()
            .filter(library -> named.contains(library.name()) && !library.realName().isEmpty())
            .forEach(library -> real.put(library.name(), library.realName()));
      }
    }
    real.keySet()
        .removeIf(name -> !named.contains(name) || Names.isShim(name) || Runtimes.isLoader(name));
    return real;
  }
}
