package dev.turnout.spring.eager;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.spring.vendor.FillingPool;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.flywaydb.core.Flyway;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

/** Parts of applications that act on shared systems outside any job. A test picks some. */
@EnableAutoConfiguration(
    excludeName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
    })
public class Eager {
  public static class WithConstant {
    static final RestClient PAYMENTS = RestClient.create();
  }

  public record WithRecord(RestClient payments) {
    public WithRecord() {
      this(RestClient.create());
    }
  }

  public record WithInjectedRecord(RestClient payments) {}

  public static class WithClientBean {
    @Bean
    RestClient payments() {
      return RestClient.create();
    }
  }

  public static class Posting {
    private final WebClient client = WebClient.create();

    @Value("${url}")
    String url;

    @PostConstruct
    void announce() {
      client.post().uri(url).retrieve().toBodilessEntity().block();
    }
  }

  public static class Constructing {
    public Constructing(@Value("${url}") String url) {
      new RestTemplate().postForObject(url, "started", String.class);
    }
  }

  /** This pool connects as it is made, before the starter can wrap it. */
  public static class Pooling {
    @Bean
    HikariDataSource pool(@Value("${jdbc}") String url) {
      HikariConfig config = new HikariConfig();
      config.setJdbcUrl(url);
      return new HikariDataSource(config);
    }
  }

  public static class OtherPooling {
    @Bean(initMethod = "init")
    FillingPool pool(@Value("${jdbc}") String url) {
      return new FillingPool(url);
    }
  }

  public static class Caching {
    @Autowired StringRedisTemplate redis;

    @PostConstruct
    void reset() {
      redis.delete("totals");
    }
  }

  public static class Declaring {
    public Declaring(AmqpAdmin admin, @Value("${name}") String name) {
      admin.declareQueue(new Queue(name));
    }
  }

  public static class OwnAdmins {
    @Bean
    RabbitAdmin rabbitAdmin(ConnectionFactory connections) {
      return new RabbitAdmin(connections);
    }

    @Bean
    Queue queue(@Value("${name}") String name) {
      return new Queue(name);
    }

    @Bean
    KafkaAdmin kafkaAdmin(@Value("${spring.kafka.bootstrap-servers}") String servers) {
      return new KafkaAdmin(Map.of("bootstrap.servers", servers));
    }

    @Bean
    NewTopic topic(@Value("${name}") String name) {
      return new NewTopic(name, 1, (short) 1);
    }
  }

  public static class Flushing {
    public String failure = "";

    @Value("${url}")
    String url;

    @PreDestroy
    void flush() {
      try {
        new RestTemplate().postForObject(url, "usage", String.class);
      } catch (RuntimeException e) {
        failure = NestedExceptionUtils.getMostSpecificCause(e).getMessage();
      }
    }
  }

  /** Its pools are no beans. */
  public record Reports(JdbcTemplate template, JdbcClient client) {
    @Autowired
    public Reports(@Value("${reports}") String url) {
      this(
          new JdbcTemplate(new DriverManagerDataSource(url)),
          JdbcClient.create(new DriverManagerDataSource(url)));
    }
  }

  public static class Migrating {
    @Bean(initMethod = "migrate")
    Flyway flyway(@Value("${reports}") String url) {
      return Flyway.configure().dataSource(url, "", "").load();
    }
  }

  @ComponentScan("dev.turnout.spring.sibling")
  public static class Scanning {}

  public static class Listening {
    @KafkaListener(id = "orders", topics = "${name}")
    void take(String body) {}
  }
}
