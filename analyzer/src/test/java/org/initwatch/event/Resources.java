package org.initwatch.event;

import org.junit.jupiter.params.converter.TypedArgumentConverter;

/** Gives tests the resources that have codes, by name. */
public final class Resources extends TypedArgumentConverter<String, Resource> {
  public Resources() {
    super(String.class, Resource.class);
  }

  public static Resource named(String name) {
    return ResourceCodes.ALL.stream()
        .filter(resource -> resource.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  @Override
  protected Resource convert(String name) {
    return named(name);
  }
}
