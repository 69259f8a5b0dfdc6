package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/**
 * The port of {@code App\Jobs\SendInvoice} to Spring Boot. No class asks whether it is a shadow.
 */
@SpringBootApplication
public class Application {
  Application() {}

  public static void main(String[] arguments) {
    SpringApplication.run(Application.class, arguments);
  }
}
