/** The report and the timeline for a terminal. */
package org.initwatch.report.text;
