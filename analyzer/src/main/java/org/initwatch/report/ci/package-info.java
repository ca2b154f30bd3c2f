/** Formats for programs: JSON, JUnit XML, SARIF and GitHub's annotations. */
package org.initwatch.report.ci;
