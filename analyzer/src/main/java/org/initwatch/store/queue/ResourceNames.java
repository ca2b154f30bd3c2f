package org.initwatch.store.queue;

import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.event.ResourceCodes;
import org.initwatch.store.MalformedEventException;

/** A resource in a log: its name, and for one that has no code, also its kind and language. */
final class ResourceNames {

  private ResourceNames() {}

  static String of(Resource resource) {
    return ResourceCodes.ALL.contains(resource)
        ? resource.name()
        : resource.name() + " " + resource.kind() + " " + resource.language();
  }

  /** For one that has no code. */
  static Resource parse(String text) {
    String[] words = text.split(" ", -1);
    try {
      return Resource.of(words[0], Resource.Kind.valueOf(words[1]), Language.valueOf(words[2]));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new MalformedEventException("unknown resource " + text);
    }
  }
}
