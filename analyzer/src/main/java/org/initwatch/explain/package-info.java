/** Findings in words. Nothing decides on what is written here. */
package org.initwatch.explain;
