package org.initwatch.runtime.hotspot;

import java.util.List;

/**
 * One activation of a Java method.
 *
 * @param stack its stack pointer, shared by methods that were inlined together
 * @param receiver its first local variable, normally {@code this}; zero when it cannot be read
 * @param secondLocal that of an interpreted frame, which may be anything; otherwise zero
 * @param locked the objects whose monitors it has entered, as far as they can be read
 */
record JavaFrame(
    Metadata.Method method,
    int bytecode,
    long stack,
    long receiver,
    long secondLocal,
    List<Long> locked) {}
