/**
 * Findings, as a pure function of the model. It names no library, and asks the runtimes instead.
 */
package org.initwatch.analysis;
