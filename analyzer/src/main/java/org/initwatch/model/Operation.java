package org.initwatch.model;

import org.initwatch.event.Activity;

/**
 * What a {@link Span} does, apart from when and on which thread.
 *
 * @param name as given to a load; or the class, hook or test; otherwise empty
 * @param library the one that is opened, closed, initialised or started, or empty
 */
public record Operation(Activity activity, String name, String library) {}
