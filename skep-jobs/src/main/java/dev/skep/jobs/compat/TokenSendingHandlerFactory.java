package dev.skep.jobs.compat;

import dev.skep.jobs.EmbeddedFlink;
import dev.skep.jobs.FlinkToken;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.OutboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelOutboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;

/**
 * Adds the {@link FlinkToken} to the requests of Flink's REST clients, also of those that Flink makes by itself. What
 * decides is where the connection really ends, so no option can send the token to another cluster.
 */
public final class TokenSendingHandlerFactory implements OutboundChannelHandlerFactory {
    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration configuration) {
        return FlinkToken.in(configuration).map(Sender::new);
    }

    private static final class Sender extends ChannelOutboundHandlerAdapter {
        private final FlinkToken token;

        Sender(FlinkToken token) {
            this.token = token;
        }

        @Override
        public void write(ChannelHandlerContext channel, Object message, ChannelPromise written) throws Exception {
            if (message instanceof HttpRequest request
                    && channel.channel().remoteAddress() instanceof InetSocketAddress peer
                    && peer.getAddress().getHostAddress().equals(EmbeddedFlink.HOST)) {
                token.authorization(peer.getPort())
                        .ifPresent(value -> request.headers().set(HttpHeaderNames.AUTHORIZATION, value));
            }
            super.write(channel, message, written);
        }
    }
}
