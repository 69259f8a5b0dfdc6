package shop;

import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.MediaType;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

@Service
class Payments {
  private final RestClient client;

  Payments(@Value("${payments.url}") String url) {
    // PHP's built-in server takes neither an upgrade to HTTP/2 nor a body of unknown length.
    client =
        RestClient.builder()
            .baseUrl(url)
            .requestFactory(
                new BufferingClientHttpRequestFactory(new SimpleClientHttpRequestFactory()))
            .build();
  }

  /** False if the card is declined. */
  boolean charge(long orderId, long cents, String key) {
    return client
        .post()
        .uri("/charges")
        .contentType(MediaType.APPLICATION_JSON)
        .header("Idempotency-Key", key)
        .body(Map.of("order_id", orderId, "cents", cents))
        .retrieve()
        .onStatus(status -> status.value() == 402, (request, response) -> {})
        .toBodilessEntity()
        .getStatusCode()
        .is2xxSuccessful();
  }
}
