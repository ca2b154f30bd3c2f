/** x86-64's registers, system calls and instructions. */
package org.initwatch.process.x86;
