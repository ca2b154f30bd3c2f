/** Which libraries a run loaded and how, and what changed between two runs. */
package org.initwatch.report.inventory;
