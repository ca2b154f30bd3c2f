/** ROCr, HIP and ROCm's profiler SDK. */
package org.initwatch.runtime.rocm;
