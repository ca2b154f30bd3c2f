/** A run, folded from its events in bounded memory. No analysis changes it. */
package org.initwatch.model;
