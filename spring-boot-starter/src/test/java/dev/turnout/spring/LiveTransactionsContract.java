package dev.turnout.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.spring.shop.Note;
import dev.turnout.spring.shop.Notes;
import dev.turnout.spring.shop.Receipt;
import dev.turnout.spring.shop.Services;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.PermanentFailure;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What the application's own ways to its database do in a live job. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LiveTransactionsContract {
  RunningShop shop;
  Services services;

  abstract TestDatabase.Kind kind();

  @BeforeAll
  void start() throws IOException {
    shop = new RunningShop(kind(), "live-queue");
    services = shop.bean(Services.class);
  }

  @AfterAll
  void stop() {
    if (shop != null) {
      shop.close();
    }
  }

  static void assertSuccess(JsonNode outcome) {
    assertThat(outcome.path("outcome").asText()).as("%s", outcome).isEqualTo("success");
  }

  @Test
  void everyWriteTakesEffectOnceThroughARetryAndADuplicate() throws IOException {
    JsonNode outcome =
        shop.run(
            job -> {
              shop.writeEveryWay("once");
              assertThat(shop.notes("once")).isEmpty();
              if (job.attempt() == 1) {
                throw new IOException("late failure");
              }
            });

    assertSuccess(outcome);
    assertThat(shop.deliver(outcome.path("message_id").asText()).path("duplicate").asBoolean())
        .isTrue();
    assertThat(shop.notes("once"))
        .containsExactly("once jdbc", "once jooq", "once new", "once repository", "once required");
  }

  @Test
  void anEntityGetsItsKeyFromTheDatabase() throws IOException {
    Receipt receipt = new Receipt();

    assertSuccess(shop.run(job -> services.persist(receipt)));

    assertThat(shop.database.column("SELECT id FROM receipts"))
        .containsExactly(String.valueOf(receipt.id));
  }

  @Test
  void aBlockOfIdsStaysTakenWhenItsJobFails() throws IOException {
    shop.run(
        job -> {
          for (int i = 0; i < 120; i++) {
            shop.bean(Notes.class).save(new Note("block " + i));
          }
          throw new PermanentFailure("no");
        });

    assertThat(shop.notes("block")).isEmpty();
    assertThat(Long.parseLong(shop.database.column("SELECT next_id FROM ids").get(0)))
        .isGreaterThan(1100);
  }

  @Test
  void aCaughtFailureUndoesOnlyItsOwnTransactionOrStatement() throws IOException {
    assertSuccess(
        shop.run(
            job -> {
              shop.insert("caught before");
              assertThatThrownBy(() -> shop.insert("caught before"))
                  .isInstanceOf(DuplicateKeyException.class);
              assertThatThrownBy(
                      () ->
                          services.required(
                              () -> {
                                shop.insert("caught undone");
                                shop.insert("caught before");
                              }))
                  .isInstanceOf(DuplicateKeyException.class);
              shop.insert("caught after");
            }));

    assertThat(shop.notes("caught")).containsExactly("caught after", "caught before");
  }

  @Test
  void requiresNewOutlivesAnOuterTransactionThatWritesAfterIt() throws IOException {
    assertSuccess(
        shop.run(
            job ->
                assertThatThrownBy(
                        () ->
                            services.required(
                                () -> {
                                  shop.bean(Notes.class).count();
                                  services.requiresNew(() -> shop.insert("audit kept"));
                                  shop.insert("audit undone");
                                  throw new ArithmeticException();
                                }))
                    .isInstanceOf(ArithmeticException.class)));

    assertThat(shop.notes("audit")).containsExactly("audit kept");
  }

  @Test
  void aJobFailsRatherThanLoseWhatRequiresNewCommitted() throws IOException {
    JsonNode outcome =
        shop.run(
            job ->
                catchThrowable(
                    () ->
                        services.required(
                            () -> {
                              shop.insert("lost outer");
                              services.requiresNew(() -> shop.insert("lost inner"));
                              throw new ArithmeticException();
                            })));

    assertThat(outcome.path("error_type").asText()).isEqualTo(PermanentFailure.class.getName());
    assertThat(shop.notes("lost")).isEmpty();
  }

  /** JPA has no nested transactions, so this is plain JDBC's. */
  private void inTransaction(int propagation, Runnable work) {
    TransactionTemplate template =
        new TransactionTemplate(new DataSourceTransactionManager(shop.bean(DataSource.class)));
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(status -> work.run());
  }

  private void nested(Runnable work) {
    inTransaction(TransactionDefinition.PROPAGATION_NESTED, work);
  }

  /** With a savepoint inside, which Spring names as it does the outer transaction's. */
  private void commitApart(String note) {
    inTransaction(
        TransactionDefinition.PROPAGATION_REQUIRES_NEW, () -> nested(() -> shop.insert(note)));
  }

  private void nestedAndRolledBack(Runnable work) {
    assertThatThrownBy(
            () ->
                nested(
                    () -> {
                      work.run();
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void requiresNewOutlivesANestedTransactionThatWritesAfterIt() throws IOException {
    assertSuccess(
        shop.run(
            job ->
                nested(
                    () -> {
                      nested(
                          () -> {
                            commitApart("nested first");
                            shop.insert("nested released");
                          });
                      nestedAndRolledBack(
                          () -> {
                            commitApart("nested second");
                            shop.insert("nested undone");
                          });
                    })));

    assertThat(shop.notes("nested"))
        .containsExactly("nested first", "nested released", "nested second");
  }

  @Test
  void aJobFailsRatherThanLoseACommitToANestedRollback() throws IOException {
    JsonNode outcome =
        shop.run(
            job ->
                nested(
                    () ->
                        nestedAndRolledBack(
                            () -> {
                              shop.insert("dropped nested");
                              commitApart("dropped inner");
                            })));

    assertThat(outcome.path("error_type").asText()).isEqualTo(PermanentFailure.class.getName());
    assertThat(shop.notes("dropped")).isEmpty();
  }

  @Test
  void onlyCallbacksOfTransactionsOnTheJobsConnectionWait() throws IOException {
    DataSource primary = shop.bean(DataSource.class);
    HikariDataSource pool = shop.bean(HikariDataSource.class);
    Map<String, DataSource> sources =
        Map.of(
            "wrapped", new DelegatingDataSource(primary),
            "second",
                new DriverManagerDataSource(
                    pool.getJdbcUrl(), pool.getUsername(), pool.getPassword()));
    List<String> calls = new CopyOnWriteArrayList<>();

    shop.run(
        job -> {
          sources.forEach(
              (name, source) -> {
                var manager =
                    (DataSourceTransactionManager)
                        shop.context
                            .getBeanFactory()
                            .initializeBean(new DataSourceTransactionManager(source), name);
                new TransactionTemplate(manager)
                    .executeWithoutResult(
                        status ->
                            shop.context.publishEvent(new Services.Saved(() -> calls.add(name))));
              });
          throw new PermanentFailure("no");
        });

    assertThat(calls).containsExactly("second");
  }

  private static void insert(JobContext job, String note) {
    try {
      job.insert("notes", Map.of("body", note));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void rolledBack(Runnable work) {
    assertThatThrownBy(
            () ->
                services.required(
                    () -> {
                      work.run();
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void theJobsOwnInsertBelongsToTheOpenTransaction() throws IOException {
    assertSuccess(
        shop.run(
            job ->
                rolledBack(
                    () -> {
                      services.requiresNew(() -> insert(job, "direct kept"));
                      insert(job, "direct undone");
                    })));
    assertSuccess(shop.run(job -> rolledBack(() -> insert(job, "direct first"))));

    assertThat(shop.notes("direct")).containsExactly("direct kept");
  }

  /** As when an entity of the outer transaction loads lazily. */
  @Test
  void anOuterTransactionCanReadDuringAnInnerOne() throws IOException {
    assertSuccess(
        shop.run(
            job ->
                services.required(
                    () -> {
                      JdbcTemplate outer =
                          new JdbcTemplate(
                              new SingleConnectionDataSource(
                                  DataSourceUtils.getConnection(shop.bean(DataSource.class)),
                                  true));
                      for (String note : List.of("lazy 1", "lazy 2")) {
                        services.requiresNew(
                            () -> {
                              shop.insert(note);
                              outer.queryForList("SELECT id FROM notes");
                            });
                      }
                    })));

    assertThat(shop.notes("lazy")).containsExactly("lazy 1", "lazy 2");
  }

  @Test
  void aCacheGetsOnlyWhatAJobHasCommitted() throws IOException {
    Cache cache = shop.bean(CacheManager.class).getCache("ids");
    assertSuccess(
        shop.run(
            job -> {
              assertThat(cache.get("put")).isNull();
              cache.put("put", job.attempt());
              cache.get("loaded", job::attempt);
              cache.putIfAbsent("absent", job.attempt());
              if (job.attempt() == 1) {
                throw new IOException("late failure");
              }
            }));

    assertThat(List.of("put", "loaded", "absent"))
        .map(key -> cache.get(key, Integer.class))
        .containsOnly(2);
  }

  /** The usual way to collect things for one transaction. */
  @SuppressWarnings("unchecked")
  private static void sendOnCommit(String mail, List<String> sent) {
    if (!TransactionSynchronizationManager.hasResource("outbox")) {
      TransactionSynchronizationManager.bindResource("outbox", new ArrayList<String>());
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              sent.addAll((List<String>) TransactionSynchronizationManager.getResource("outbox"));
            }

            @Override
            public void afterCompletion(int status) {
              TransactionSynchronizationManager.unbindResource("outbox");
            }
          });
    }
    ((List<String>) TransactionSynchronizationManager.getResource("outbox")).add(mail);
  }

  @Test
  void aResourceOfOneTransactionIsNotSharedWithTheNext() throws IOException {
    List<String> sent = new CopyOnWriteArrayList<>();

    assertSuccess(
        shop.run(
            job -> {
              services.required(() -> sendOnCommit("first", sent));
              rolledBack(() -> sendOnCommit("undone", sent));
              services.required(() -> sendOnCommit("last", sent));
              assertThat(sent).isEmpty();
            }));

    assertThat(sent).containsExactly("first", "last");
  }

  @Test
  void afterCommitListenersWaitForTheJobsCommit() throws IOException {
    List<List<String>> seen = new CopyOnWriteArrayList<>();
    List<Integer> completions = new CopyOnWriteArrayList<>();
    JsonNode outcome =
        shop.run(
            job -> {
              services.required(
                  () -> {
                    shop.insert("event row");
                    TransactionSynchronizationManager.registerSynchronization(
                        new TransactionSynchronization() {
                          @Override
                          public void afterCompletion(int status) {
                            completions.add(status);
                          }
                        });
                    shop.context.publishEvent(
                        new Services.Saved(
                            () -> {
                              seen.add(shop.notes("event"));
                              services.requiresNew(() -> shop.insert("event followed"));
                              shop.bean(RabbitTemplate.class).convertAndSend("nowhere", "saved");
                            }));
                  });
              if (job.attempt() == 1) {
                throw new IOException("late failure");
              }
            });

    assertThat(seen).containsExactly(List.of("event row"));
    assertThat(completions)
        .containsExactly(
            TransactionSynchronization.STATUS_ROLLED_BACK,
            TransactionSynchronization.STATUS_COMMITTED);
    assertThat(shop.notes("event")).containsExactly("event followed", "event row");
    assertThat(outcome.at("/effects/0/body").asText()).isEqualTo("saved");
  }

  @Test
  void outsideAJobTheApplicationIsUnchanged() {
    shop.writeEveryWay("plain");

    assertThat(shop.notes("plain")).hasSize(5);
    assertThat(shop.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections())
        .isZero();
  }
}
