/**
 * Looks at a process again and again, and makes snapshots of its threads' waits. It judges none of
 * them.
 */
package org.initwatch.probe;
