/** OpenMP's barriers and start-up, and its interface for profilers. */
package org.initwatch.runtime.openmp;
