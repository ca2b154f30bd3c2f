package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class StockTest {
  @Test
  void shippingLeavesTheRestAvailable() throws InterruptedException {
    Stock stock = new Stock();
    Luck.oneAfterTheOther(stock::available, stock.orders::ship);
    assertEquals(9, stock.available());
  }
}
