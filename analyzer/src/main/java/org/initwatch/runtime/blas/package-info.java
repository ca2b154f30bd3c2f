/** The libraries of linear algebra, which often go by each other's names. */
package org.initwatch.runtime.blas;
