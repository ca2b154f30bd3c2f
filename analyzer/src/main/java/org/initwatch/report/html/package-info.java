/** The page, and the trace for Perfetto. */
package org.initwatch.report.html;
