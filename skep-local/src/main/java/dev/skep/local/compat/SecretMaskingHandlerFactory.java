package dev.skep.local.compat;

import dev.skep.jobs.Secrets;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.runtime.rest.messages.json.SerializedThrowableSerializer;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.BinaryNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.TextNode;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelOutboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpContent;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpUtil;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Secrets} out of the embedded Flink's REST replies, which the console shows on its page. Only
 * fields that are meant for people change, so a password that is also part of a savepoint's path breaks no client.
 */
public final class SecretMaskingHandlerFactory implements InboundChannelHandlerFactory {
    /** Flink finds this class in every cluster that has the command's jars. */
    public static final ConfigOption<Boolean> ENABLED =
            ConfigOptions.key("skep.discreet-replies").booleanType().defaultValue(false);

    private static final Set<String> FOR_PEOPLE = Set.of(
            "errors",
            "stacktrace",
            "stack-trace",
            "failure_message",
            "threadName",
            "stringifiedThreadInfo",
            "user-config");

    private static final ObjectMapper JSON = new ObjectMapper();

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration configuration, Map<String, String> responseHeaders) {
        return configuration.get(ENABLED) ? Optional.of(new Filter()) : Optional.empty();
    }

    private static JsonNode hide(JsonNode node, boolean forPeople) throws IOException {
        if (node instanceof ObjectNode object) {
            for (Map.Entry<String, JsonNode> field : object.properties()) {
                field.setValue(
                        field.getKey().equals(SerializedThrowableSerializer.FIELD_NAME_SERIALIZED_THROWABLE)
                                ? hideInFailure(field.getValue())
                                : hide(field.getValue(), forPeople || FOR_PEOPLE.contains(field.getKey())));
            }
        } else if (node instanceof ArrayNode array) {
            for (int i = 0; i < array.size(); i++) {
                array.set(i, hide(array.get(i), forPeople));
            }
        }
        return forPeople && node.isTextual() ? new TextNode(Secrets.hide(node.textValue())) : node;
    }

    private static JsonNode hideInFailure(JsonNode serialized) throws IOException {
        Throwable failure;
        try {
            failure = InstantiationUtil.deserializeObject(
                    serialized.binaryValue(), SecretMaskingHandlerFactory.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
        String trace = ExceptionUtils.stringifyException(failure);
        return Secrets.hide(trace).equals(trace)
                ? serialized
                : new BinaryNode(
                        InstantiationUtil.serializeObject(new SerializedThrowable(new MaskedException(failure))));
    }

    /** A copy of a failure with its masked message and its stack trace, and none of its fields. */
    private static final class MaskedException extends Exception {
        private static final long serialVersionUID = 1L;

        /** The message of Flink's serialized form begins with the name of the original's class. */
        MaskedException(Throwable failure) {
            super(
                    Secrets.hide(String.valueOf(failure.getMessage())),
                    failure.getCause() == null ? null : new MaskedException(failure.getCause()));
            setStackTrace(failure.getStackTrace());
        }
    }

    /** Flink writes the head of a JSON reply, and then the whole body in one buffer. */
    private static final class Filter extends ChannelOutboundHandlerAdapter {
        private record Head(HttpResponse response, ChannelPromise written) {}

        private @Nullable Head waiting;

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The promises carry the outcome.
        public void write(ChannelHandlerContext channel, Object message, ChannelPromise written) throws IOException {
            Head head = waiting;
            waiting = null;
            Object next = message;
            if (head != null) {
                if (message instanceof ByteBuf body) {
                    byte[] original = ByteBufUtil.getBytes(body);
                    body.release();
                    byte[] hidden = JSON.writeValueAsBytes(hide(JSON.readTree(original), false));
                    HttpUtil.setContentLength(head.response, hidden.length);
                    next = Unpooled.wrappedBuffer(hidden);
                }
                channel.write(head.response, head.written);
            }
            if (message instanceof HttpResponse response && mayHoldSecrets(response)) {
                waiting = new Head(response, written);
            } else {
                channel.write(next, written);
            }
        }

        private static boolean mayHoldSecrets(HttpResponse response) {
            return Secrets.areKnown()
                    && !(response instanceof HttpContent)
                    && response.headers().get(HttpHeaderNames.CONTENT_TYPE, "").startsWith("application/json");
        }
    }
}
