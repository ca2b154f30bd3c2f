/** glibc's locks, joins and loader. Every other runtime's probe refines what is decoded here. */
package org.initwatch.runtime.glibc;
