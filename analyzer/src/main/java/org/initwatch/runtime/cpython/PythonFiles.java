package org.initwatch.runtime.cpython;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.model.Names;
import org.initwatch.runtime.SourceRole;

/** Tells from a source file's path whose it is. */
final class PythonFiles {
  private static final int CACHE_LIMIT = 1 << 13;
  private static final Pattern INSTALLED = Pattern.compile(".*/(?:site|dist)-packages/(.+)");
  private static final Pattern STANDARD =
      Pattern.compile("(?:.*/)?lib(?:64)?/python3(?:\\.\\d+t?|\\d+t?\\.zip)/(.+)");
  private static final Pattern FROZEN = Pattern.compile("<frozen ([\\w.]+)>");
  private static final Set<String> TEST_RUNNERS = Set.of("pytest", "_pytest", "pluggy");
  private static final Pattern INTERPRETER =
      Pattern.compile(
          "(.*/)?((lib)?python[23]?(\\.\\d+)?[dmt]{0,2}(\\.so[.\\d]*)?"
              + "|(_ctypes|_cffi_backend)(\\..*)?\\.so|lib-dynload/[^/]+)");
  private static final Map<String, Source> KNOWN = new ConcurrentHashMap<>();

  /**
   * A source file.
   *
   * @param module what is blamed for it: its package, or the user's own file
   * @param shortPath from the folder that Python searched, as far as that can be told
   */
  record Source(SourceRole role, String module, String shortPath) {
    boolean isStandard(String path) {
      return isSupport() && shortPath.equals(path);
    }

    boolean isSupport() {
      return role == SourceRole.SUPPORT || role == SourceRole.HIDDEN;
    }

    /** The name that it is imported by, as far as that can be told. */
    String importName() {
      return shortPath.replaceFirst("(/__init__)?\\.py$", "").replace('/', '.');
    }
  }

  private PythonFiles() {}

  /** Whether a binary is Python itself, or a module that only passes its calls on. */
  static boolean isInterpreter(String path) {
    return INTERPRETER.matcher(path).matches();
  }

  static Source of(String file) {
    if (KNOWN.size() > CACHE_LIMIT) {
      KNOWN.clear();
    }
    return KNOWN.computeIfAbsent(file, PythonFiles::classify);
  }

  private static Source classify(String file) {
    Matcher installed = INSTALLED.matcher(file);
    if (installed.matches()) {
      String module = topOf(installed.group(1));
      SourceRole role = TEST_RUNNERS.contains(module) ? SourceRole.SUPPORT : SourceRole.PACKAGE;
      return new Source(role, module, installed.group(1));
    }
    Matcher frozen = FROZEN.matcher(file);
    Matcher standard = STANDARD.matcher(file);
    if (frozen.matches() || standard.matches()) {
      String path =
          frozen.matches() ? frozen.group(1).replace('.', '/') + ".py" : standard.group(1);
      boolean isHidden = path.startsWith("importlib/_bootstrap");
      return new Source(isHidden ? SourceRole.HIDDEN : SourceRole.SUPPORT, topOf(path), path);
    }
    String name = Names.fileName(file);
    if (name.startsWith("__") && name.length() < file.length()) {
      name = Names.fileName(file.substring(0, file.length() - name.length() - 1)) + "/" + name;
    }
    return new Source(SourceRole.OWN, name, name);
  }

  private static String topOf(String path) {
    return path.replaceFirst("(/.*|\\.py)$", "");
  }
}
