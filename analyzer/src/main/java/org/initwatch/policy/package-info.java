/** What a finding means for the run: options, baselines and exit statuses. */
package org.initwatch.policy;
