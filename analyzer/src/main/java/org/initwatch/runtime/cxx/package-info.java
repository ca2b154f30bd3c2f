/** The C++ libraries, static guards, and template code. */
package org.initwatch.runtime.cxx;
