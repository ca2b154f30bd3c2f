/** Turns a thread's stack and open activities into the few steps that lead to a fault. */
package org.initwatch.analysis.story;
