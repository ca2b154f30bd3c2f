/**
 * HotSpot's threads, locks and stacks, read from its memory through the tables that it keeps for
 * debuggers.
 */
package org.initwatch.runtime.hotspot;
