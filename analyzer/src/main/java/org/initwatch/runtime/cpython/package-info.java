/**
 * CPython, read from outside: its frames, its threads' names, and who has the GIL and its locks.
 * All that is read may be torn or damaged, so every pointer's target is checked and every walk
 * bounded.
 */
package org.initwatch.runtime.cpython;
