package dev.turnout.spring.sibling;

import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** A component outside the application's main package. */
@Component
public class Hooks {
  private final RestClient client = RestClient.create();

  public void call(String url) {
    client.post().uri(url).retrieve().toBodilessEntity();
  }
}
