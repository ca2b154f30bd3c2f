/** A view of a process through its core file, and the files of its libraries. */
package org.initwatch.process.core;
