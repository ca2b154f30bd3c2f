/** CPython's GIL, locks and signal handlers. */
package org.initwatch.runtime.cpython;
