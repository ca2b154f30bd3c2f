/** What can happen at the same time, and the cycles in the order of locks. */
package org.initwatch.analysis.order;
