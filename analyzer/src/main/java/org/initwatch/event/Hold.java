package org.initwatch.event;

/**
 * A resource that a thread has or asks for.
 *
 * @param address of the lock, or the id that a {@link Event.Label} names
 * @param generation tells apart locks that had one address in turn; zero when a change of lock
 *     there would not have been seen
 * @param site the code that took it
 * @param line of the statement that took it, where its frame has gone on since; otherwise zero
 */
public record Hold(Resource resource, long address, long generation, long site, int line) {
  public Hold(Resource resource, long address, long generation, long site) {
    this(resource, address, generation, site, 0);
  }
}
