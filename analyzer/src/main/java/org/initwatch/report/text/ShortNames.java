package org.initwatch.report.text;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.model.Names;

/** For narrow columns: a class without its package, and a library without its folder. */
final class ShortNames {
  private static final Pattern NAME = Pattern.compile("[\\w$/+-]+(\\.[\\w$/+-]+)+");

  private final Map<String, String> shortByFull = new HashMap<>();

  ShortNames(Finding finding) {
    Stream<String> classes =
        finding.threads().stream()
            .flatMap(
                actor ->
                    Stream.concat(
                        actor.stack().stream()
                            .filter(frame -> frame.language() == Language.JAVA)
                            .map(Frame::module),
                        Stream.of(actor.doing())
                            .filter(act -> act.resource().isClassInitialisation())
                            .map(Act::name)));
    Stream<String> paths = finding.participants().stream().filter(name -> name.startsWith("/"));
    Stream.concat(classes, paths)
        .distinct()
        .collect(
            Collectors.groupingBy(
                name -> name.startsWith("/") ? Names.fileName(name) : Names.simple(name)))
        .forEach(
            (brief, alike) -> {
              if (alike.size() == 1) {
                shortByFull.put(alike.get(0), brief);
              }
            });
  }

  String in(String text) {
    return NAME.matcher(text)
        .replaceAll(
            name -> Matcher.quoteReplacement(shortByFull.getOrDefault(name.group(), name.group())));
  }
}
