/** The calls in which the ranks of a job wait for each other. */
package org.initwatch.runtime.mpi;
