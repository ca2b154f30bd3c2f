package org.initwatch.junit;

import java.util.List;

/**
 * One finding of the JSON report.
 *
 * @param severity deadlock, crash, stall or hazard
 * @param rule as {@code initwatch explain} lists them
 * @param participants the file names of libraries, and the names of Java classes
 * @param accepted whether the baseline accepts it
 */
public record Finding(
    String severity,
    String rule,
    String fingerprint,
    String summary,
    List<String> participants,
    boolean accepted) {}
