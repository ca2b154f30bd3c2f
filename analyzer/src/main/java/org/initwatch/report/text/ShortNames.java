package org.initwatch.report.text;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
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
  private static final Pattern NESTED_CLASS =
      Pattern.compile("(?<![\\w$.])\\w+(\\$\\w+)+(?![\\w$])");
  private static final Pattern OUTER_CLASSES = Pattern.compile("^.*(?=\\$\\p{Alpha})");
  private static final int NESTED_LIMIT = 44;

  private final Map<String, String> shortByFull = new HashMap<>();
  private final Set<String> simpleNames = new HashSet<>();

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
              simpleNames.add(brief);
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

  /** A long {@code Outer$Middle$Inner} becomes {@code ...$Inner}, unless another would too. */
  String withoutOuterClasses(String text) {
    return NESTED_CLASS
        .matcher(text)
        .replaceAll(name -> Matcher.quoteReplacement(innermostIfClear(name.group())));
  }

  private String innermostIfClear(String name) {
    String brief = innermost(name);
    boolean isClear =
        simpleNames.contains(name)
            && simpleNames.stream().filter(each -> innermost(each).equals(brief)).count() == 1;
    return name.length() > NESTED_LIMIT && isClear ? brief : name;
  }

  private static String innermost(String name) {
    return OUTER_CLASSES.matcher(name).replaceFirst("...");
  }
}
