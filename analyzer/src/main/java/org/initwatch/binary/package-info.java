/**
 * ELF files, their unwind tables and debug files, the loader's search for them, and the C libraries
 * that initwatch calls.
 */
package org.initwatch.binary;
