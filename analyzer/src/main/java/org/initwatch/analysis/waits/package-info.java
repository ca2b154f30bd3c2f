/** The graph of who waits for whom, and the chains in it that can never go on. */
package org.initwatch.analysis.waits;
