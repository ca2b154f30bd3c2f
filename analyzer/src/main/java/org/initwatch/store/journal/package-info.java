/** The ring that watched processes write and the watcher empties. Nothing in it is trusted. */
package org.initwatch.store.journal;
