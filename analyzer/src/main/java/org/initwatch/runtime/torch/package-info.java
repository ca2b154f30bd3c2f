/** PyTorch. */
package org.initwatch.runtime.torch;
