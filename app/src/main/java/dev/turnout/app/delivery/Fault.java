package dev.turnout.app.delivery;

/** What a failed request says about its cause. */
enum Fault {
  /** The handler ran, and failed. */
  JOB,
  /** The endpoint may be down or misconfigured, or this job may be what makes it hang or crash. */
  UNCLEAR,
  /** The job cannot be the cause: it was not sent, or was turned away. */
  ENDPOINT;

  static Fault of(int status) {
    return switch (status) {
      case 429 -> ENDPOINT;
      case 401, 403, 404, 405, 408, 502, 503, 504 -> UNCLEAR;
      default -> status < 400 ? UNCLEAR : JOB;
    };
  }
}
