/**
 * The log, which is a Chronicle queue of Wire documents. It reads every format that a release
 * wrote.
 */
package org.initwatch.store.queue;
