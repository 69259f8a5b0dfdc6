package dev.turnout.bench.verdicts;

/** A kind, a file and a seed, which together decide everything that happens in a run. */
record VerdictTrial(Kind kind, Setup setup, int seed) {
  @Override
  public String toString() {
    return kind.name + " " + setup.label() + " seed " + seed;
  }
}
