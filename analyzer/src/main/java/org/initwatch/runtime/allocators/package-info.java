/** The spin locks of tcmalloc and Abseil. */
package org.initwatch.runtime.allocators;
