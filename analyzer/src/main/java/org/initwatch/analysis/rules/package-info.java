/** One class for each rule, and the parts of a finding that they share. */
package org.initwatch.analysis.rules;
