package dev.turnout.common;

/** A route's name as an argument of a log line. JSON logs also give it as the field "route". */
public record LoggedRoute(String name) {
  @Override
  public String toString() {
    return name;
  }
}
