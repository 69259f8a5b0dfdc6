package dev.turnout.app.admin;

/** A permission that a request needs, with the {@code admin} keys whose tokens grant it. */
public enum Right {
  READ("token or read_token"),
  SEND_OUTCOMES("token or outcomes_token"),
  CONTROL("token");

  final String holders;

  Right(String holders) {
    this.holders = holders;
  }
}
