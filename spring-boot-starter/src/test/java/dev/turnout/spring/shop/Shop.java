package dev.turnout.spring.shop;

import dev.turnout.spring.TurnoutHandler;
import dev.turnout.worker.JobContext;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.connection.UserCredentialsConnectionFactoryAdapter;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.mail.javamail.JavaMailSenderImpl;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

/** An ordinary application, whose one handler runs whatever a test gives it. */
@SpringBootApplication
@EnableAsync
public class Shop {
  /** The body of a job. */
  public interface Script {
    void run(JobContext job) throws Exception;
  }

  public record Task(String id) {}

  public final Map<String, Script> scripts = new ConcurrentHashMap<>();

  /** Made without Boot's builder, as many are. */
  private final RestClient ownClient = RestClient.create();

  private final WebClient webClient = WebClient.create();

  public WebClient webClient() {
    return webClient;
  }

  public RestClient ownClient() {
    return ownClient;
  }

  @TurnoutHandler("task")
  void run(Task task, JobContext job) throws Exception {
    scripts.get(task.id()).run(job);
  }

  @Bean
  static RestTemplate restTemplate() {
    return new RestTemplate();
  }

  @Bean
  static JmsTemplate jmsTemplate() {
    // With no provider behind it, any real use fails.
    JmsTemplate template = new JmsTemplate();
    template.setConnectionFactory(new UserCredentialsConnectionFactoryAdapter());
    return template;
  }

  @Bean
  static CacheManager cacheManager() {
    return new ConcurrentMapCacheManager();
  }

  @Bean
  static Outbox mailSender() {
    return new Outbox();
  }

  /** Keeps emails, in place of a server. */
  public static class Outbox extends JavaMailSenderImpl {
    public final List<MimeMessage> sent = new CopyOnWriteArrayList<>();

    @Override
    protected void doSend(MimeMessage[] mails, Object[] originals) {
      sent.addAll(List.of(mails));
    }
  }
}
