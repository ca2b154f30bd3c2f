/**
 * What can be recorded: the events, and the values inside them. Every other package speaks in these
 * terms.
 */
package org.initwatch.event;
