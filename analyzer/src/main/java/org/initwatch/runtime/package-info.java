/**
 * How a runtime is described, and what its probe is given. Each package below holds all that is
 * known of one runtime.
 */
package org.initwatch.runtime;
