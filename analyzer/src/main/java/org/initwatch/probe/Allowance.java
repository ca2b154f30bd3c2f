package org.initwatch.probe;

/** Time that several users draw on, so that a hundred processes take no longer than a few. */
public final class Allowance {
  private long nanos;

  public void renew(long total) {
    nanos = total;
  }

  long left() {
    return nanos;
  }

  void spend(long taken) {
    nanos -= taken;
  }
}
