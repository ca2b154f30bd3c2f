/**
 * Findings and their fingerprints, as data. They have no English, so no rewording can change one.
 */
package org.initwatch.finding;
