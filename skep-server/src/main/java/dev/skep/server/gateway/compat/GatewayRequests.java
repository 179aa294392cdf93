package dev.skep.server.gateway.compat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.rest.util.RestMapperUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationFeature;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonMappingException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectReader;
import org.apache.flink.table.gateway.rest.message.session.ConfigureSessionRequestBody;
import org.apache.flink.table.gateway.rest.message.session.OpenSessionRequestBody;
import org.apache.flink.table.gateway.rest.message.statement.CompleteStatementRequestBody;
import org.apache.flink.table.gateway.rest.message.statement.ExecuteStatementRequestBody;
import org.apache.flink.table.gateway.rest.util.RowFormat;
import org.jspecify.annotations.Nullable;

/** Reads the bodies of requests, and refuses one that is malformed. */
public final class GatewayRequests {
    private static final ObjectReader JSON =
            RestMapperUtils.getFlexibleObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** A statement, and the settings that hold for it alone. */
    public record Execution(String statement, Map<String, String> settings) {}

    private GatewayRequests() {}

    /** Those of a session that is to be opened. */
    public static Map<String, String> properties(byte[] body) {
        return settings(read(body, OpenSessionRequestBody.class).getProperties());
    }

    public static Execution execution(byte[] body) {
        ExecuteStatementRequestBody request = read(body, ExecuteStatementRequestBody.class);
        return new Execution(
                statement(request.getStatement(), request.getTimeout()), settings(request.getExecutionConfig()));
    }

    /** The statement that is to set up a session. */
    public static String configuration(byte[] body) {
        ConfigureSessionRequestBody request = read(body, ConfigureSessionRequestBody.class);
        return statement(request.getStatement(), request.getTimeout());
    }

    /** That of a request for completions. */
    public static String textBeforeCursor(byte[] body) {
        CompleteStatementRequestBody request = read(body, CompleteStatementRequestBody.class);
        String text = Objects.requireNonNullElse(request.getStatement(), "");
        if (request.getPosition() < 0 || request.getPosition() > text.length()) {
            throw invalid("the position is outside the statement");
        }
        return text.substring(0, request.getPosition());
    }

    /** Reads the parameter {@code rowFormat}, which is JSON by default. */
    public static boolean wantsPlainText(Optional<String> rowFormat) {
        String format = rowFormat.orElse(RowFormat.JSON.name());
        boolean plain = format.equalsIgnoreCase(RowFormat.PLAIN_TEXT.name());
        if (!plain && !format.equalsIgnoreCase(RowFormat.JSON.name())) {
            throw invalid("rowFormat is JSON or PLAIN_TEXT");
        }
        return plain;
    }

    private static String statement(@Nullable String statement, @Nullable Long timeout) {
        if (statement == null || statement.isBlank()) {
            throw invalid("the request has no statement");
        }
        if (timeout != null && timeout > 0) {
            throw invalid("executionTimeout is not supported").withAdvice("Cancel a statement that takes too long.");
        }
        return statement;
    }

    private static Map<String, String> settings(@Nullable Map<String, String> given) {
        if (given != null && given.values().stream().anyMatch(Objects::isNull)) {
            throw invalid("a setting in the request is null");
        }
        return given == null ? Map.of() : given;
    }

    private static <T> T read(byte[] body, Class<T> type) {
        try {
            T request = JSON.readValue(body.length == 0 ? "{}".getBytes(UTF_8) : body, type);
            if (request == null) {
                throw invalid("the request is not a JSON object");
            }
            return request;
        } catch (IOException e) {
            // Without the cause, whose message quotes the request.
            throw invalid(
                    e instanceof JsonMappingException wrong && !wrong.getPath().isEmpty()
                            ? "the request's field '" + wrong.getPath().get(0).getFieldName() + "' is malformed"
                            : "the request is not a JSON object");
        }
    }

    private static SkepException invalid(String why) {
        return new SkepException(ErrorCode.INVALID_REQUEST, why);
    }
}
