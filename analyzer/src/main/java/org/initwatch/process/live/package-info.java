/** The view of a running process, through /proc and ptrace. */
package org.initwatch.process.live;
