package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.Percent;
import dev.turnout.config.Split;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a message goes, and why. */
public record SideChoice(Side side, boolean mirrored, Reason reason) {
  private static final SideChoice CANDIDATE = new SideChoice(Side.CANDIDATE, false, Reason.BUCKET);
  private static final SideChoice MIRRORED_CANDIDATE =
      new SideChoice(Side.CANDIDATE, true, Reason.BUCKET);
  private static final SideChoice LEGACY = new SideChoice(Side.LEGACY, false, Reason.BUCKET);
  private static final SideChoice MIRRORED = new SideChoice(Side.LEGACY, true, Reason.BUCKET);

  static final SideChoice RECLAIMED = new SideChoice(Side.LEGACY, false, Reason.RECLAIMED);

  public static SideChoice of(Job job, Message message, Split split) {
    return of(job, message.copyable(), split);
  }

  private static SideChoice of(Job job, boolean copyable, Split split) {
    Reason excluded = exclusion(job, split);
    if (excluded != null) {
      return new SideChoice(Side.LEGACY, false, excluded);
    }
    if (job.key() == null) {
      boolean mirrored = split.mirror().equals(Percent.ALL) && copyable;
      return new SideChoice(Side.LEGACY, mirrored, requireNonNull(job.obstacle()));
    }
    int bucket = Buckets.of(split.salt(), job.key());
    if (bucket < shareOf(job, split).buckets()) {
      // At share 100 these are mirrored too, so that the shadow can test the next release.
      boolean mirrored =
          split.share().buckets() == Percent.BUCKETS && isMirrored(bucket, copyable, split);
      return mirrored ? MIRRORED_CANDIDATE : CANDIDATE;
    }
    return isMirrored(bucket, copyable, split) ? MIRRORED : LEGACY;
  }

  /** Whether the job is mirrored, provided that its message can be copied. */
  public static boolean mayMirror(Job job, Split split) {
    return of(job, true, split).mirrored();
  }

  private static boolean isMirrored(int bucket, boolean copyable, Split split) {
    return bucket >= Percent.BUCKETS - split.mirror().buckets() && copyable;
  }

  /** The choice for a message that the candidate refused. Its copy then counts as legacy's. */
  SideChoice fallenBack() {
    return new SideChoice(Side.LEGACY, mirrored, Reason.FALLBACK);
  }

  /** The route's share, or the job type's own where that is lower. */
  public static Percent shareOf(Job job, Split split) {
    Percent own = job.type() == null ? null : split.jobShares().get(job.type());
    return own == null ? split.share() : own.min(split.share());
  }

  /** Why neither the candidate nor the shadow may see this job, if there is a reason. */
  private static @Nullable Reason exclusion(Job job, Split split) {
    if (split.jobs() != null && !isIn(split.jobs(), job)) {
      return job.isUnread() ? job.obstacle() : Reason.JOB_NOT_LISTED;
    }
    if (isIn(split.pin(), job)) {
      return Reason.PINNED;
    }
    Reason obstacle = job.obstacle();
    return obstacle != null && obstacle.needsFramework() && !isIn(split.unpin(), job)
        ? obstacle
        : null;
  }

  private static boolean isIn(Set<String> types, Job job) {
    return job.type() != null && types.contains(job.type());
  }
}
