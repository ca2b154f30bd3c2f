/** The CUDA driver, its injected tools, and the threads that NVIDIA's profilers add. */
package org.initwatch.runtime.cuda;
