/** Follows a wait to its likely cause, where no deadlock can be proved. */
package org.initwatch.analysis.stalls;
