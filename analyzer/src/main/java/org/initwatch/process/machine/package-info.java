/** The list of architectures. Only code that makes a view of a process chooses from it. */
package org.initwatch.process.machine;
