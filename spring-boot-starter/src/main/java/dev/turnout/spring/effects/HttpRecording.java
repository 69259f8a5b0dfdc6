package dev.turnout.spring.effects;

import dev.turnout.spring.shadow.ShadowRefusal;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.http.ForeignRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/**
 * Passes a job's calls through {@link JobContext#http}. A live call still goes out through the
 * application's own interceptors and client, and a shadow's is answered from the recording.
 */
final class HttpRecording implements ClientHttpRequestInterceptor, Ordered {
  private final boolean shadow;
  private final Set<String> exempt;

  HttpRecording(boolean shadow, Set<String> exempt) {
    this.shadow = shadow;
    this.exempt = exempt;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public ClientHttpResponse intercept(
      HttpRequest request, byte[] body, ClientHttpRequestExecution execution) throws IOException {
    String host = String.valueOf(request.getURI().getHost());
    JobContext job = Effects.reportingJob().orElse(null);
    if (exempt.contains(host)) {
      return execution.execute(request, body);
    } else if (job != null) {
      return new Call(request, body, execution).through(job);
    } else if (shadow) {
      throw new ShadowRefusal("call " + host + " outside a job");
    }
    return execution.execute(request, body);
  }

  private static Map<String, List<String>> toMap(HttpHeaders headers) {
    Map<String, List<String>> map = new HashMap<>();
    headers.forEach(map::put);
    return map;
  }

  /** Only the request knows: a client may get more interceptors after it has got this one. */
  private static boolean isIntercepted(HttpRequest request) {
    if (request instanceof HttpRequestWrapper wrapper) {
      return isIntercepted(wrapper.getRequest());
    }
    DirectFieldAccessor fields = new DirectFieldAccessor(request);
    return fields.isReadableProperty("interceptors")
        && fields.getPropertyValue("interceptors") instanceof List<?> all
        && !(all.get(all.size() - 1) instanceof HttpRecording);
  }

  /** One request. Past the part that is recorded, a live answer's body is still streamed. */
  private static final class Call {
    private final HttpRequest request;
    private final byte[] body;
    private final ClientHttpRequestExecution execution;
    private @Nullable ClientHttpResponse real;
    private InputStream rest = InputStream.nullInputStream();

    Call(HttpRequest request, byte[] body, ClientHttpRequestExecution execution) {
      this.request = request;
      this.body = body;
      this.execution = execution;
    }

    ClientHttpResponse through(JobContext job) throws IOException {
      ForeignRequest foreign =
          new ForeignRequest(
              request.getMethod().name(),
              request.getURI(),
              toMap(request.getHeaders()),
              body,
              isIntercepted(request),
              this::send);
      try {
        HttpResponse<byte[]> answer =
            job.http().send(foreign, HttpResponse.BodyHandlers.ofByteArray());
        HttpHeaders headers = new HttpHeaders();
        answer.headers().map().forEach(headers::addAll);
        return new Response(
            HttpStatusCode.valueOf(answer.statusCode()),
            headers,
            new SequenceInputStream(new ByteArrayInputStream(answer.body()), rest),
            real);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        close();
        throw new InterruptedIOException("The job has timed out.");
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
    }

    private ForeignRequest.Answer send() throws IOException {
      ClientHttpResponse response = execution.execute(request, body);
      real = response;
      int status = response.getStatusCode().value();
      InputStream stream;
      try {
        stream = response.getBody();
      } catch (IOException e) {
        // HttpURLConnection throws for an error that has no body.
        if (status < 400) {
          throw e;
        }
        stream = InputStream.nullInputStream();
      }
      byte[] start = stream.readNBytes(ForeignRequest.ANSWER_BYTES);
      if (start.length == ForeignRequest.ANSWER_BYTES) {
        rest = stream;
      }
      return new ForeignRequest.Answer(status, toMap(response.getHeaders()), start);
    }

    private void close() {
      if (real != null) {
        real.close();
      }
    }
  }

  /** {@code real} is null in a shadow. */
  private record Response(
      HttpStatusCode getStatusCode,
      HttpHeaders getHeaders,
      InputStream getBody,
      @Nullable ClientHttpResponse real)
      implements ClientHttpResponse {
    @Override
    public String getStatusText() {
      return getStatusCode instanceof HttpStatus known ? known.getReasonPhrase() : "";
    }

    @Override
    public void close() {
      if (real != null) {
        real.close();
      }
    }
  }
}
