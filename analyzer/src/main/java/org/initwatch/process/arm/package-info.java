/** 64-bit Arm's registers, system calls and instructions. */
package org.initwatch.process.arm;
