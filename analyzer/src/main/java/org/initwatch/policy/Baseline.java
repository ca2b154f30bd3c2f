package org.initwatch.policy;

import java.util.List;
import java.util.Optional;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;

/**
 * The findings that a project has accepted; docs/ci.md describes the file.
 *
 * @param name the file's name, safe to print
 * @param lines the file's text, comments included
 */
public record Baseline(String name, List<String> lines, List<Entry> entries) {
  static final Baseline NONE = new Baseline("", List.of(), List.of());
  static final String ANY_RULE = "*";

  /** A line that accepts findings. */
  public sealed interface Entry {
    int line();

    String text();

    boolean matches(Finding finding);
  }

  record ByFingerprint(int line, String text) implements Entry {
    @Override
    public boolean matches(Finding finding) {
      return finding.identities().stream().anyMatch(each -> each.fingerprint().equals(text));
    }
  }

  record ByLibrary(int line, String rule, String glob) implements Entry {
    @Override
    public String text() {
      return rule + " " + glob;
    }

    @Override
    public boolean matches(Finding finding) {
      return (rule.equals(ANY_RULE) || rule.equals(finding.rule().id()))
          && finding.identities().stream()
              .flatMap(each -> each.participants().stream())
              .anyMatch(name -> fits(name) || fits(Names.unversioned(name)));
    }

    // Not a regular expression, which a pattern of many stars would keep busy for ever.
    private boolean fits(String name) {
      int at = 0;
      int star = -1;
      int afterStar = 0;
      for (int i = 0; i < name.length(); ) {
        if (at < glob.length() && glob.charAt(at) == '*') {
          star = at++;
          afterStar = i;
        } else if (at < glob.length()
            && (glob.charAt(at) == '?' || glob.charAt(at) == name.charAt(i))) {
          at++;
          i++;
        } else if (star >= 0) {
          at = star + 1;
          i = ++afterStar;
        } else {
          return false;
        }
      }
      return glob.substring(at).chars().allMatch(character -> character == '*');
    }
  }

  /** A stall is a run that did not finish, which no review can vouch for. */
  static boolean canAccept(Finding finding) {
    return finding.severity() != Verdict.STALL;
  }

  public Optional<Entry> entryFor(Finding finding) {
    return entries.stream().filter(entry -> accepts(entry, finding)).findFirst();
  }

  /** The entries that accept none of these findings. */
  List<Entry> unmatched(List<Finding> findings) {
    return entries.stream()
        .filter(entry -> findings.stream().noneMatch(finding -> accepts(entry, finding)))
        .toList();
  }

  /** Such as {@code initwatch.baseline:3}. */
  String placeOf(Entry entry) {
    return name + ":" + entry.line();
  }

  private static boolean accepts(Entry entry, Finding finding) {
    return canAccept(finding) && entry.matches(finding);
  }
}
