/**
 * {@code initwatch prove}: runs a command again for each of its hazards, with a plan that says
 * where threads are to be held back. What came of each is logged, so the report still follows from
 * logs alone.
 */
package org.initwatch.prove;
