package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PricesTest {
  @Test
  void aRaiseShowsInTheNextQuote() throws InterruptedException {
    Prices prices = new Prices();
    Luck.oneAfterTheOther(prices::quote, prices::raise);
    assertEquals(101, prices.quote());
  }
}
