package dev.turnout.spring.sibling;

import org.springframework.stereotype.Component;
import org.springframework.web.reactive.function.client.WebClient;

/** A component outside the application's main package. */
@Component
public class Hooks {
  private final WebClient client = WebClient.create();

  public void call(String url) {
    client.post().uri(url).retrieve().toBodilessEntity().block();
  }
}
