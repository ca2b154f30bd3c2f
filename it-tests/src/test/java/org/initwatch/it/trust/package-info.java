/**
 * The trust run: other people's software, run plain and watched, must give the same results and no
 * false verdict. A {@link org.initwatch.it.trust.Source} lists the commands of one kind of
 * software, and {@link org.initwatch.it.trust.Comparison} judges each. See docs/trust.md.
 */
package org.initwatch.it.trust;
