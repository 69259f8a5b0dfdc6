package dev.turnout.app.delivery;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.impl.HttpClientConnection;

/**
 * Shows every interim answer to Vert.x as a 100, after which it waits for the final one. It would
 * take a 102 as final, and give the real answer to the connection's next request.
 */
final class InterimAnswers extends ChannelInboundHandlerAdapter {
  static void skipOn(HttpConnection connection) {
    ((HttpClientConnection) connection)
        .channelHandlerContext()
        .pipeline()
        .addAfter("codec", "interim", new InterimAnswers());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpResponse response
        && response.status().codeClass() == HttpStatusClass.INFORMATIONAL) {
      response.setStatus(HttpResponseStatus.CONTINUE);
    }
    context.fireChannelRead(message);
  }
}
