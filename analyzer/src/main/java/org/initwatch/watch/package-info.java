/** The loops that follow a command, look at a running process, or read a stored run. */
package org.initwatch.watch;
