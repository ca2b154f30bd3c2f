/** The libraries that valgrind adds to a program. */
package org.initwatch.runtime.valgrind;
