package dev.turnout.spring.shadow;

/** Thrown where a shadow's application tries to act in a way that cannot be recorded. */
public final class ShadowRefusal extends IllegalStateException {
  /**
   * @param action what was tried, such as {@code connect to pay.example.com}
   */
  public ShadowRefusal(String action) {
    super(
        "A shadow may not "
            + action
            + ". Do that on the handler's thread, through a client that Turnout records or in JobContext.effect. If it changes nothing, name its host, and any template's bean, in turnout.exempt.");
  }
}
