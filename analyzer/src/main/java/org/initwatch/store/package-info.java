/**
 * What the journal and the log have in common: the layout of an event's fields, and the folders of
 * runs.
 */
package org.initwatch.store;
