/**
 * The Maven plugin. {@code prepare-agent} gives each test JVM the agent, which logs its hazards;
 * {@code check} and {@code accept} analyse those logs with the command line in the agent's jar.
 */
package org.initwatch.maven;
