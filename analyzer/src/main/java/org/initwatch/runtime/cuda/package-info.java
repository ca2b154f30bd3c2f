/** CUDA's injected tools, and the threads that NVIDIA's profilers add. */
package org.initwatch.runtime.cuda;
