/**
 * A view of one process: its threads, memory and mappings. Probes work on a view, and so on a live
 * process and a test's fake alike.
 */
package org.initwatch.process;
