package dev.skep.local.compat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.jobs.FlinkToken;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFutureListener;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInitializer;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPipeline;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.FullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderValues;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpServerCodec;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.LastHttpContent;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/** Makes the embedded Flink refuse every REST request that lacks its {@link FlinkToken}. */
public final class TokenCheckingHandlerFactory implements InboundChannelHandlerFactory {
    private static final String REFUSAL = "{\"errors\":[\"This is the embedded Flink of a Skep home, and takes calls"
            + " only from that home. Open its page from the Jobs page of the console, which 'skep status' shows.\"]}";

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration configuration, Map<String, String> responseHeaders) {
        return FlinkToken.in(configuration).map(token -> new ChannelInitializer<Channel>() {
            // Flink puts this behind the handler that stores uploads, so the check goes in ahead of that.
            @Override
            protected void initChannel(Channel channel) {
                ChannelPipeline pipeline = channel.pipeline();
                pipeline.addAfter(pipeline.context(HttpServerCodec.class).name(), "skep-token", new Check(token));
            }
        });
    }

    /** Lets nothing pass on a connection after a refusal. */
    private static final class Check extends ChannelInboundHandlerAdapter {
        private final FlinkToken token;
        private boolean refused;

        Check(FlinkToken token) {
            this.token = token;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows from a refusal that was not delivered.
        public void channelRead(ChannelHandlerContext channel, Object message) {
            if (!refused && message instanceof HttpRequest request) {
                // Refused until the check has passed, also if it throws.
                refused = true;
                refused =
                        !hasToken(request, (InetSocketAddress) channel.channel().localAddress());
                if (refused) {
                    channel.writeAndFlush(refusal());
                }
            }
            if (!refused) {
                channel.fireChannelRead(message);
                return;
            }
            ReferenceCountUtil.release(message);
            // Closing in the middle of an upload would keep the client from reading why.
            if (message instanceof LastHttpContent) {
                channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            }
        }

        private boolean hasToken(HttpRequest request, InetSocketAddress local) {
            byte[] given =
                    request.headers().get(HttpHeaderNames.AUTHORIZATION, "").getBytes(UTF_8);
            return token.authorization(local.getPort())
                    .filter(own -> MessageDigest.isEqual(given, own.getBytes(UTF_8)))
                    .isPresent();
        }

        private static FullHttpResponse refusal() {
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.UNAUTHORIZED, Unpooled.copiedBuffer(REFUSAL, UTF_8));
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
                    .set(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes())
                    .set(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer")
                    .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
            return response;
        }
    }
}
