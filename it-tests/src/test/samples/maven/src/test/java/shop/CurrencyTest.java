package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CurrencyTest {
  @Test
  void theBuildsOwnArgumentArrives() {
    assertEquals("EUR", System.getProperty("shop.currency"));
  }
}
