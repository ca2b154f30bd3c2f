package org.initwatch.finding;

import java.util.List;
import org.initwatch.event.Frame;
import org.initwatch.model.LockOrder;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.jspecify.annotations.Nullable;

/**
 * One thread's part in a predicted cycle.
 *
 * @param wanted null where it waits for a thread's end
 * @param site where it would wait
 * @param stack there, innermost first; empty if it was not recorded
 */
public record Side(
    ProcessImage process,
    ThreadHistory thread,
    LockOrder.@Nullable Use held,
    LockOrder.@Nullable Use wanted,
    Place site,
    List<Frame> stack,
    @Nullable Span span,
    long time) {}
