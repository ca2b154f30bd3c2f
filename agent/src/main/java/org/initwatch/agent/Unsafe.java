package org.initwatch.agent;

/** Only to compile against. The build puts {@code jdk.internal.misc.Unsafe} in its place. */
abstract class Unsafe {
  static native Unsafe getUnsafe();

  abstract int getInt(long address);

  abstract long getLong(long address);

  abstract void putInt(long address, int value);

  abstract void putLong(long address, long value);
}
