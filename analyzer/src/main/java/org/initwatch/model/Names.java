package org.initwatch.model;

import java.util.regex.Pattern;

/** How objects are named in reports and fingerprints. */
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
  private static final Pattern PLUMBING =
      Pattern.compile(
          "(ld-linux-x86-64|ld|libc|libm|libdl|librt|libpthread|libstdc\\+\\+|libc\\+\\+|libc\\+\\+abi|libgcc_s|libffi|libjvm|libjava|libjli|libinstrument|libinitwatch|linux-vdso|vgpreload_\\w+)(-[-\\w.]+)?\\.so[.\\d]*|\\[vdso]|");

  private static final Pattern RANDOM_PART =
      Pattern.compile(
          "[-_]?(\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?<!x86_|x86_6)\\d{15,})");
  private static final Pattern JDK_CLASS =
      Pattern.compile(
          "(java|javax|jdk|sun|com\\.sun\\.(?!jna\\.)\\w+|org\\.(initwatch\\.agent|junit|apache\\.maven\\.surefire))\\..*");

  private Names() {}

  public static String fileName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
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

  /**
   * Whether the class is the JDK's, the test runner's or the agent's, which only act for their
   * callers.
   */
  public static boolean isJdkClass(String name) {
    return JDK_CLASS.matcher(name).matches();
  }

  /** Whether it is the C, C++ or Java runtime or the shim, which only act for their callers. */
  public static boolean isPlumbing(String path) {
    return PLUMBING.matcher(fileName(path)).matches();
  }

  public static boolean isLoader(String path) {
    String name = fileName(path);
    return name.startsWith("ld-linux") || name.startsWith("ld-2.");
  }

  public static boolean isShim(String path) {
    return fileName(path).startsWith("libinitwatch");
  }
}
