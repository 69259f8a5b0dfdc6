package dev.turnout.spring.effects;

import dev.turnout.spring.support.BootExtensions;
import dev.turnout.spring.support.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/**
 * Gives each RestClient and RestTemplate the recording, in front of the application's interceptors.
 */
final class HttpClients {
  private static final List<String> PACKAGES =
      List.of("org.springframework.boot.web.client", "org.springframework.boot.restclient");

  private final HttpRecording recording;

  private HttpClients(HttpRecording recording) {
    this.recording = recording;
  }

  static void install(
      Instrumentation instrumentation, BootExtensions boot, HttpRecording recording) {
    HttpClients clients = new HttpClients(recording);
    instrumentation.clients(RestTemplate.class, (template, name) -> clients.add(template));
    instrumentation.clients(RestClient.class, (client, name) -> clients.add(client));
    instrumentation.clients(RestClient.Builder.class, (builder, name) -> clients.add(builder));
    for (String prefix : PACKAGES) {
      boot.implement(
          "turnoutRestClientCustomizer",
          prefix + ".RestClientCustomizer",
          (proxy, method, arguments) -> clients.add((RestClient.Builder) arguments[0]));
      boot.implement(
          "turnoutRestTemplateCustomizer",
          prefix + ".RestTemplateCustomizer",
          (proxy, method, arguments) -> clients.add((RestTemplate) arguments[0]));
    }
  }

  private RestTemplate add(RestTemplate template) {
    List<ClientHttpRequestInterceptor> interceptors = new ArrayList<>(template.getInterceptors());
    if (addTo(interceptors)) {
      template.setInterceptors(interceptors);
    }
    return template;
  }

  private RestClient.Builder add(RestClient.Builder builder) {
    return builder.requestInterceptors(this::addTo);
  }

  private RestClient add(RestClient client) {
    AtomicBoolean added = new AtomicBoolean();
    RestClient.Builder copy = client.mutate().requestInterceptors(all -> added.set(addTo(all)));
    return added.get() ? copy.build() : client;
  }

  private boolean addTo(List<ClientHttpRequestInterceptor> interceptors) {
    if (interceptors.contains(recording)) {
      return false;
    }
    interceptors.add(0, recording);
    return true;
  }
}
