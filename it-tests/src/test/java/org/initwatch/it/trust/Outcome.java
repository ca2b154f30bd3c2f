package org.initwatch.it.trust;

import java.util.List;
import java.util.Set;

/**
 * The judgement of one unit.
 *
 * @param plain the first plain run
 * @param faults changed results and false verdicts; any one fails the trust run
 * @param flaky the results on which the plain runs disagreed among themselves
 * @param excused the exceptions that were needed
 */
record Outcome(
    String name,
    Observation plain,
    List<String> faults,
    List<String> flaky,
    Set<Exceptions.Entry> excused,
    List<String> hazards) {}
