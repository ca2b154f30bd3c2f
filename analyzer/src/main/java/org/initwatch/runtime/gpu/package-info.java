/** What the drivers of all GPUs have in common. */
package org.initwatch.runtime.gpu;
