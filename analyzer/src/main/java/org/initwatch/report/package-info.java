/** Prints an analysis, and writes the files that were asked for. */
package org.initwatch.report;
