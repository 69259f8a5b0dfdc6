package dev.turnout.brokers.beanstalkd.deadletters;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Reads dead letters, although the server shows only the first job of each state. To reach the
 * next, a buried job is buried again, which puts it last; a ready job stays reserved until close.
 */
public final class BeanstalkdDeadLetters implements DeadLetterReader {
  /** Watching this tube tells the dead-letter counter that reading is making the count dip. */
  public static final String READING = "turnout-reading-buried-jobs";

  private static final int MOST_LETTERS = 100;
  private static final int MOST_BYTES = 8 << 20;

  private final Url.Host server;
  private final Tube tube;
  private final Format format;
  private final BeanstalkdConnection connection;
  private final long openedAt = System.nanoTime();
  private final long size;
  private final long largestJobBytes;
  private final Set<Long> seen = new HashSet<>();
  private boolean ended;

  public BeanstalkdDeadLetters(Url.Host server, Tube tube, Format format) throws IOException {
    this.server = server;
    this.tube = tube;
    this.format = format;
    connection = BeanstalkdConnection.using(server, tube);
    try {
      connection.watchOnly(tube.buried() ? READING : tube.name());
      size =
          requireNonNull(connection.stats("stats-tube " + tube.name()))
              .number(tube.buried() ? "current-jobs-buried" : "current-jobs-ready");
      largestJobBytes = connection.largestJobBytes();
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean keepsIds() {
    return true;
  }

  @Override
  public boolean holdsLetters() {
    return true;
  }

  @Override
  public List<DeadLetter> next() {
    List<DeadLetter> letters = new ArrayList<>();
    long bytes = 0;
    try {
      while (!ended && seen.size() < size && letters.size() < MOST_LETTERS && bytes < MOST_BYTES) {
        long wanted = Math.min(size - seen.size(), MOST_LETTERS - letters.size());
        // Any reserve may bring the largest job that the server allows.
        long most = Math.max(1, Math.min(wanted, (MOST_BYTES - bytes) / largestJobBytes));
        for (BeanstalkdConnection.JobWithStats found :
            tube.buried() ? nextBuried() : nextReady(most)) {
          BeanstalkdJob job = found.job();
          bytes += job.body().length;
          letters.add(
              DeadLetter.parse(format, Long.toString(job.id()), job.body(), null, job::withBody));
        }
      }
    } catch (IOException e) {
      throw BeanstalkdConnection.failure(server, e);
    }
    return letters;
  }

  private List<BeanstalkdConnection.JobWithStats> nextBuried() throws IOException {
    BeanstalkdConnection.JobWithStats found = connection.peek("peek-buried");
    if (found == null || isNew(found) || !seen.add(found.job().id())) {
      ended = true;
      return List.of();
    }
    if ("buried".equals(found.stats().find("state"))) {
      connection.bury(found.job().id(), found.job().priority());
    }
    return List.of(found);
  }

  /** Skips jobs that come again because their TTR ran out, and new ones that jump the queue. */
  private List<BeanstalkdConnection.JobWithStats> nextReady(long most) throws IOException {
    List<BeanstalkdConnection.Body> reserved = connection.reserve(most);
    ended = reserved.isEmpty();
    List<BeanstalkdConnection.JobWithStats> unseen = new ArrayList<>();
    for (BeanstalkdConnection.JobWithStats found : connection.describe(reserved)) {
      if (!isNew(found) && seen.add(found.job().id())) {
        unseen.add(found);
      }
    }
    return unseen;
  }

  private boolean isNew(BeanstalkdConnection.JobWithStats found) throws IOException {
    return found.stats().number("age")
        < TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - openedAt) - 1;
  }

  @Override
  public String costOfLooking() {
    return "Beanstalkd counts each look at a job as a reserve, which Laravel takes for an attempt if the job is kicked; a replay starts that count anew.";
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    try {
      for (DeadLetter letter : letters) {
        connection.command("delete " + Long.parseLong(letter.id()));
      }
      for (int i = 0; i < letters.size(); i++) {
        connection.reply().require("DELETED", "NOT_FOUND");
      }
    } catch (IOException e) {
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
