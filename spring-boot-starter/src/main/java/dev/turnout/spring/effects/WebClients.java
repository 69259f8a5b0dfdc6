package dev.turnout.spring.effects;

import dev.turnout.spring.shadow.ShadowRefusal;
import dev.turnout.spring.support.Instrumentation;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/**
 * Makes a shadow's WebClients refuse every call. They work on other threads, and are not recorded.
 */
final class WebClients {
  private WebClients() {}

  static void install(Instrumentation instrumentation, Set<String> exempt) {
    ExchangeFilterFunction refusal =
        (request, next) ->
            exempt.contains(String.valueOf(request.url().getHost()))
                ? next.exchange(request)
                : Mono.error(
                    new ShadowRefusal("call " + request.url().getHost() + " with a WebClient"));
    instrumentation.clients(
        WebClient.Builder.class, (builder, name) -> builder.filters(all -> addTo(all, refusal)));
    instrumentation.clients(
        WebClient.class,
        (client, name) -> {
          AtomicBoolean added = new AtomicBoolean();
          WebClient.Builder copy = client.mutate().filters(all -> added.set(addTo(all, refusal)));
          return added.get() ? copy.build() : client;
        });
  }

  private static boolean addTo(
      List<ExchangeFilterFunction> filters, ExchangeFilterFunction refusal) {
    return !filters.contains(refusal) && filters.add(refusal);
  }
}
