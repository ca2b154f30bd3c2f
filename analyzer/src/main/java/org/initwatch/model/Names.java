package org.initwatch.model;

import java.util.regex.Pattern;

/** How objects and functions are named in reports and fingerprints. */
public final class Names {
  private static final Pattern AFTER_SUFFIX = Pattern.compile("(\\.so)[.\\d].*$");
  private static final Pattern ABI_TAG = Pattern.compile("\\.(cpython|pypy|abi)[\\w-]*(?=\\.so$)");
  private static final Pattern LAMBDA_NUMBER = Pattern.compile("(?<=\\$\\$Lambda).*");
  private static final String QUALIFIER =
      "(?i:[-_.+~]?(alpha|beta|rc|pre|dev|post|git|snapshot|final)\\d*|[ab]\\d+)";
  // A letter belongs to a version only after a dot: libssl-1.1.1k has one, and libmesh_3d has not.
  private static final String VERSION =
      "(([-_.][vr]?)?\\d+(\\.\\d+){1,8}[a-z]??|[-_.][vr]?\\d+)" + QUALIFIER + "{0,4}";
  private static final String HASH = "[-_.+]([0-9a-f]{8,}|g?(?=[a-f]*\\d)[0-9a-f]{7,})";
  private static final Pattern VERSION_OR_HASH =
      Pattern.compile("(" + HASH + "|" + VERSION + ")(?=[-_.+]|$)|\\d+(\\.\\d+){1,8}|\\d{6,}");
  private static final Pattern RANDOM_PART =
      Pattern.compile(
          "[-_]?(\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?<!x86_|x86_6)\\d{15,})");
  private static final Pattern COMPILER_SUFFIX =
      Pattern.compile(
          "(\\.(isra|part|cold|constprop|lto_priv|llvm|_omp_fn)(\\.?\\d+)?|\\.\\d+| \\[clone [^]]*])+$");

  private Names() {}

  public static String fileName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /**
   * What a library's file and the links to it share: {@code libc} of libc-2.28.so and libc.so.6.
   */
  public static String stem(String path) {
    return fileName(path).replaceFirst("[-.].*", "");
  }

  /**
   * The file name, unless it is a temporary one, such as Java programs give a library that they
   * unpack from a jar: then the soname, or the name without its random part.
   */
  public static String stable(String path, String soname) {
    String name = fileName(path);
    String fixed = RANDOM_PART.matcher(name).replaceAll("");
    return fixed.equals(name) || soname.isEmpty() ? fixed : soname;
  }

  /**
   * The file name without versions and build hashes: {@code libfoo-1.2.so.3} is {@code libfoo.so}.
   */
  public static String unversioned(String path) {
    String file = stable(LAMBDA_NUMBER.matcher(path).replaceFirst(""), "");
    String name = AFTER_SUFFIX.matcher(file).replaceFirst("$1");
    return VERSION_OR_HASH.matcher(ABI_TAG.matcher(name).replaceFirst("")).replaceAll("");
  }

  /** The file name of {@code target}, unless it differs from the path's only by a version. */
  public static String otherName(String path, String target) {
    return unversioned(target).equals(unversioned(path)) ? "" : fileName(target);
  }

  /** A function's name without its parameters, or what an optimiser added to it. */
  public static String plainFunction(String function) {
    String name =
        COMPILER_SUFFIX.matcher(function).replaceFirst("").replace("(anonymous namespace)::", "");
    int parameters = name.indexOf('(');
    return parameters > 0 ? name.substring(0, parameters) : name;
  }

  /** A class's name without its package. */
  public static String simple(String className) {
    return className.substring(className.lastIndexOf('.') + 1);
  }

  /** Whether a source file is a header of the C++ library. */
  public static boolean isStandardHeader(String file) {
    return file.contains("/include/") && file.contains("/c++/");
  }

  public static boolean isShim(String path) {
    return fileName(path).startsWith("libinitwatch");
  }
}
