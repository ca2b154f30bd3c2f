package org.initwatch.store.journal;

/** An event as it is stored: a kind, numbers, and texts that each end in a zero byte. */
@SuppressWarnings("ArrayRecordComponent") // Millions pass through here; none is compared.
public record RawEvent(int kind, long time, int pid, int tid, long[] values, byte[] texts) {}
