package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CatalogueTest {
  @Test
  void theCatalogueHasAnItem() {
    assertEquals(1, Catalogue.ITEMS.size());
  }
}
