package dev.turnout.worker.http;

import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** One attempt's client. It has the settings of the real one, which a shadow never sends with. */
public final class JobHttpClient extends HttpClient {
  /** Makes or answers a call. */
  public interface Sender {
    <T> CompletableFuture<HttpResponse<T>> send(
        HttpRequest request, HttpResponse.BodyHandler<T> handler);
  }

  private final Supplier<HttpClient> real;
  private final Sender sender;

  public JobHttpClient(Supplier<HttpClient> real, Sender sender) {
    this.real = real;
    this.sender = sender;
  }

  @Override
  public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler)
      throws IOException, InterruptedException {
    CompletableFuture<HttpResponse<T>> response = sendAsync(request, handler);
    try {
      return response.get();
    } catch (InterruptedException e) {
      response.cancel(true);
      throw e;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof IOException io ? io : new IOException(e.getCause());
    }
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    return sender.send(request, handler);
  }

  /** Accepts no pushes, since the recording could not give them to a shadow. */
  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request,
      HttpResponse.BodyHandler<T> handler,
      HttpResponse.PushPromiseHandler<T> pushes) {
    return sendAsync(request, handler);
  }

  @Override
  public Optional<CookieHandler> cookieHandler() {
    return real.get().cookieHandler();
  }

  @Override
  public Optional<Duration> connectTimeout() {
    return real.get().connectTimeout();
  }

  @Override
  public Redirect followRedirects() {
    return real.get().followRedirects();
  }

  @Override
  public Optional<ProxySelector> proxy() {
    return real.get().proxy();
  }

  @Override
  public SSLContext sslContext() {
    return real.get().sslContext();
  }

  @Override
  public SSLParameters sslParameters() {
    return real.get().sslParameters();
  }

  @Override
  public Optional<Authenticator> authenticator() {
    return real.get().authenticator();
  }

  @Override
  public Version version() {
    return real.get().version();
  }

  @Override
  public Optional<Executor> executor() {
    return real.get().executor();
  }
}
