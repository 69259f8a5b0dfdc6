package dev.turnout.bench.rewind;

/** A fault in the port, with the column or call by which the report must name it. */
enum PlantedBug {
  BILLS_A_DECLINED_CARD("outcome"),
  LOWERS_STOCK_TWICE("stock.qty"),
  LEAVES_STOCK("stock.qty"),
  LOWERS_THE_BALANCE("customers.balance_cents"),
  IS_A_CENT_OFF("invoices.total_cents"),
  DROPS_A_LINE("invoice_lines"),
  PRICES_THE_WHOLE_LINE("invoice_lines.price_cents"),
  CHARGES_A_HUNDREDFOLD("POST /v1/charges.body.amount"),
  CHARGES_DOLLARS("POST /v1/charges.body.currency"),
  CHARGES_TWICE("POST /v1/charges"),
  TAKES_A_503_FOR_SUCCESS("POST /v1/charges.status"),
  SENDS_NO_IDEMPOTENCY_KEY("POST /v1/charges.idempotency_key"),
  MAILS_SOMEONE_ELSE("mail.to"),
  SENDS_NO_MAIL("mail"),
  NAMES_THE_ORDER_IN_THE_MAIL("mail.subject"),
  FORGETS_THE_CHARGE("invoices.charge_id"),
  IS_DUE_A_DAY_LATE("invoices.due_on"),
  WRITES_LOCAL_TIME("invoices.created_at"),
  NUMBERS_FROM_ZERO("invoices.number"),
  LOOKS_THE_CUSTOMER_UP("GET /v1/customers/*"),
  LEAVES_THE_TIME_OF_UPDATE("customers.updated_at"),
  BILLS_ANOTHER_CUSTOMER("invoices.customer_id"),
  SWAPS_QUANTITY_AND_PRODUCT("invoice_lines.qty"),
  WIPES_THE_ADDRESS("customers.email"),
  CHARGES_THE_TEST_SERVICE("POST /v1/charges.host"),
  FORGETS_TO_AUTHENTICATE("POST /v1/charges.credentials.authorization"),
  QUOTES_THE_ORDER_NUMBER("POST /v1/charges.body.order");

  final String named;

  PlantedBug(String named) {
    this.named = named;
  }

  /**
   * Each order gets one. In a round of 25, the first falls on the declined cards and the 503 on the
   * outages. The bugs past those take the last places of every second round.
   */
  static PlantedBug of(int orderId) {
    int toEnd = 50 - orderId % 50;
    return values()[toEnd <= values().length - 25 ? values().length - toEnd : orderId % 25];
  }

  /** The first shows only where the card is declined. */
  static boolean shows(int orderId) {
    return of(orderId) != BILLS_A_DECLINED_CARD || Order.isDeclined(orderId);
  }
}
