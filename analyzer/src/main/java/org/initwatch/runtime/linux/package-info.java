/** The kernel: waits for other processes, for input and for devices. */
package org.initwatch.runtime.linux;
