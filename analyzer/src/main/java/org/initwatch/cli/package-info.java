/** The command line. */
package org.initwatch.cli;
