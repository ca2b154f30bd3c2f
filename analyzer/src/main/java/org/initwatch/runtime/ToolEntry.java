package org.initwatch.runtime;

import org.initwatch.event.Activity;
import org.initwatch.event.Trait;
import org.initwatch.finding.Workaround;
import org.jspecify.annotations.Nullable;

/**
 * A call by which a runtime starts a profiling tool.
 *
 * @param trait that of a library which defines it; null for a call that follows another, or whose
 *     name says too little
 * @param secondCall one that follows it, and in which the tool may still decline
 * @param withoutTool how to keep the runtime from making the call
 */
public record ToolEntry(
    Activity activity,
    String function,
    @Nullable Trait trait,
    @Nullable Activity secondCall,
    Workaround withoutTool) {}
