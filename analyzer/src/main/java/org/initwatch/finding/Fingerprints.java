package org.initwatch.finding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.event.Resource;
import org.initwatch.model.Names;

/** Digests of names alone, in any order, so that no address, path or version can change one. */
public final class Fingerprints {
  private static final int DIGEST_BYTES = 6;
  private static final String THEN = " then ";
  private static final Pattern UNSTABLE_NAME =
      Pattern.compile("/.*?\\.so[.\\d]*(?= |$)|(?<!\\S)\\S*(\\.so\\b|\\$\\$Lambda)\\S*");

  private Fingerprints() {}

  /** Baselines hold these digests, so neither this nor what a rule puts in it may change. */
  public static String of(
      RuleId rule, Collection<String> participants, Collection<String> details) {
    String text =
        rule.id()
            + participants.stream().map(Names::unversioned).distinct().sorted().toList()
            + details.stream().map(Fingerprints::withoutVersions).sorted().toList();
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest, 0, DIGEST_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new LinkageError("every Java has SHA-256", e);
    }
  }

  /** The detail for a resource that is known by the function that asks for it. */
  public static String byFunction(Resource resource, String function) {
    return resource.name() + " in " + function;
  }

  /** The detail for a resource that has a name of its own. */
  public static String byName(Resource resource, String name) {
    return resource.name() + " " + name;
  }

  /** The detail for a request made under a hold, given the details of both. */
  public static String order(String held, String wanted) {
    return held + THEN + wanted;
  }

  /** The detail for a join, made under a hold, of a thread that runs a function. */
  public static String join(String held, String function) {
    return order(held, "join of " + function);
  }

  // The JDK's lock on a library goes by the library's path, and a lambda's class by a number.
  private static String withoutVersions(String detail) {
    return UNSTABLE_NAME
        .matcher(detail)
        .replaceAll(name -> Matcher.quoteReplacement(Names.unversioned(name.group())));
  }
}
