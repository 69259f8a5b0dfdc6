package dev.turnout.faults;

import dev.turnout.testkit.tables.TableFixture;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's routers, queues, store and traffic, and the operator who changes the share. */
final class Scene implements AutoCloseable {
  static final String ROUTE = "orders";

  final Schedule schedule;
  final Queues queues;
  final History history;
  final Progress progress;
  final RunStore store;
  final Traffic traffic;
  final List<Replica> replicas;
  final Floor floor;
  final Duties duties;

  private final List<String> diary = new ArrayList<>();
  private int fileShare;
  private boolean latched;
  private boolean mayBeLatched;
  private int ceiling;

  Scene(Schedule schedule, @Nullable Path launcher) {
    this.schedule = schedule;
    queues = new Queues(schedule.broker().fixture(schedule.layout()));
    history =
        new History(
            new History.Terms(
                ROUTE,
                queues.broker.exactlyOnce(),
                queues.broker instanceof TableFixture,
                schedule.ordered()));
    progress = new Progress(history, Progress.LIMIT);
    store = new RunStore(schedule.broker(), schedule.postgres());
    replicas =
        Stream.generate(() -> new Replica(launcher, new Wire(queues.broker.routeYaml()), progress))
            .limit(schedule.replicas())
            .toList();
    floor = new Floor(history, replicas);
    traffic = new Traffic(queues, history, Duration.ofMillis(250), burst() / 25);
    duties = new Duties(queues, traffic, progress);
    writeShare(schedule.share());
  }

  /** Enough to keep a router busy for a moment. */
  int burst() {
    return Math.min(500, queues.broker.backlog() / 5);
  }

  void note(String text) {
    diary.add("%s at m-%d: %s".formatted(Instant.now(), history.publishedCount(), text));
  }

  List<String> diary() {
    return diary;
  }

  /** What the operator has asked for. */
  int share() {
    return latched ? 0 : fileShare;
  }

  void writeShare(int share) {
    raiseCeiling(share);
    floor.expect(share);
    fileShare = share;
    String yaml =
        store.yaml()
            + "routes:\n"
            + queues.yaml(history.terms, share, schedule.mirror(), Outcomes.QUICK_GUARD);
    replicas.forEach(replica -> replica.configure(yaml));
  }

  /** Where that cannot be stored, the operator does as told, and writes a share of 0. */
  void rollBack() {
    floor.expect(0);
    mayBeLatched = true;
    latched =
        replicas.stream()
            .filter(replica -> replica.isRunning() && !replica.isPaused())
            .limit(1)
            .anyMatch(replica -> replica.control("rollback"));
    note(latched ? "rolled back" : "the rollback was not stored");
    if (!latched) {
      writeShare(0);
    }
  }

  /** Clears any latch, with this share in the files. */
  void resume(int share) {
    if (mayBeLatched) {
      // A router may hear of the resume before it has read its file. The pause makes that rare:
      // on an ordered route it would start a lowering, which the absent candidate cannot finish.
      raiseCeiling(fileShare);
      writeShare(share);
      Progress.pass(Duration.ofSeconds(1));
      progress.await("the resume is stored", () -> replicas.get(0).control("resume"));
      mayBeLatched = false;
      latched = false;
    }
  }

  private void raiseCeiling(int share) {
    if (share > ceiling) {
      ceiling = share;
      history.add(new Event.Ceiling(share));
    }
  }

  /** A lower share must take hold whatever is broken. Only a paused router cannot be asked. */
  void awaitLowering() {
    if (share() < ceiling && replicas.stream().noneMatch(Replica::isPaused)) {
      progress.await(
          "the share falls to " + share(),
          () ->
              replicas.stream()
                  .filter(Replica::isRunning)
                  .allMatch(replica -> replica.share() <= share()));
      ceiling = share();
      history.add(new Event.Ceiling(ceiling));
      note("the share is at most " + ceiling);
    }
  }

  /** The highest share that a router may still have. */
  int ceiling() {
    return ceiling;
  }

  void awaitShare() {
    progress.await(
        "every router is ready at share " + share(),
        () ->
            replicas.stream()
                .allMatch(replica -> replica.share() == share() && replica.turnout.isReady()));
  }

  @Override
  public void close() {
    traffic.close();
    replicas.forEach(Replica::close);
    store.close();
  }
}
