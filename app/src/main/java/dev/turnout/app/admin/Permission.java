package dev.turnout.app.admin;

/** A permission that a request needs, with the {@code admin} keys whose tokens grant it. */
public enum Permission {
  READ("token or read_token"),
  SEND_OUTCOMES("token or outcomes_token"),
  CONTROL("token");

  final String holders;

  Permission(String holders) {
    this.holders = holders;
  }
}
