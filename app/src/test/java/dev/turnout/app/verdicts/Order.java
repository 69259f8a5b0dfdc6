package dev.turnout.app.verdicts;

/** A message, all of whose content follows from its number. */
record Order(int number) {
  String body() {
    return "{\"id\":\"m-%d\",\"type\":\"%s\",\"customer\":\"%s\",\"cents\":%d}"
        .formatted(number, isRefund() ? "refund.issue" : "order.paid", customer(), cents());
  }

  /** One merchant has 40% of the messages, and every other key has one. */
  String customer() {
    return isTheMerchants() ? "merchant" : "c" + number;
  }

  boolean isTheMerchants() {
    return number % 5 < 2;
  }

  boolean isRefund() {
    return number % 200 == 3;
  }

  int cents() {
    return 500 + number * 37 % 9000;
  }

  /** Whether it is among so many of every 1,000 messages, which are spread evenly. */
  boolean isAmong(int perThousand) {
    return number * 619 % 1000 < perThousand;
  }
}
