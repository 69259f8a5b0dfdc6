package dev.turnout.bench.verdicts;

import java.util.List;
import java.util.SplittableRandom;

/** When a fault or a hardship begins, in terms of the plan. */
enum Onset {
  FROM_THE_START,
  IN_THE_SHADOW_STEP,
  IN_THE_FIRST_LIVE_STEP,
  AT_SHARE_50,
  /** At share 50, four to ten minutes before the hold ends. */
  BEFORE_THE_HOLD_ENDS,
  AT_SHARE_100,
  /** The seed picks the step, from those in which legacy has traffic. */
  IN_ANY_STEP;

  /** So many milliseconds after the plan has reached that share. */
  record Moment(int share, long after) {}

  Moment draw(List<Integer> steps, long hold, SplittableRandom random) {
    long early = random.nextLong(3 * Work.MINUTE, 15 * Work.MINUTE);
    return switch (this) {
      case FROM_THE_START -> new Moment(0, 0);
      case IN_THE_SHADOW_STEP -> new Moment(0, early);
      case IN_THE_FIRST_LIVE_STEP -> new Moment(steps.get(1), early);
      case AT_SHARE_50 -> new Moment(50, early);
      case BEFORE_THE_HOLD_ENDS ->
          new Moment(50, hold - random.nextLong(4 * Work.MINUTE, 10 * Work.MINUTE));
      case AT_SHARE_100 -> new Moment(100, early);
      case IN_ANY_STEP -> new Moment(steps.get(random.nextInt(steps.size() - 1)), early);
    };
  }
}
