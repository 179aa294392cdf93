package dev.skep.ops.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Where notices go, and in which form.
 *
 * @param secret signs the messages, unless it is empty
 * @param prefix begins each line, and can hold the keyword that a robot asks for
 */
public record Channel(Type type, URI url, String secret, String prefix) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** At three bytes to a character, a line of this length fits the smallest message of any channel. */
    private static final int LINE_CHARACTERS = 600;

    /** The kinds of channel. Each has a size of request, and a pause between requests, that stay within its limits. */
    public enum Type {
        /** 2,048 bytes of text, 20 times a minute. */
        WECOM("wecom", 2048, 3100),
        /** 20,000 bytes, 20 times a minute. */
        DINGTALK("dingtalk", 20_000, 3100),
        /** 20 KB, 100 times a minute. */
        FEISHU("feishu", 20_000, 700),
        /** 4,000 characters, once a second. */
        SLACK("slack", 4000, 1100),
        WEBHOOK("webhook", 64_000, 1000);

        private final String word;
        private final int bytes;
        private final int pauseMillis;

        Type(String word, int bytes, int pauseMillis) {
            this.word = word;
            this.bytes = bytes;
            this.pauseMillis = pauseMillis;
        }

        @Override
        public String toString() {
            return word;
        }
    }

    /** A request, and the notices that it holds. */
    record Message(URI url, String body, List<Notice> notices) {}

    Duration pause() {
        return Duration.ofMillis(type.pauseMillis);
    }

    /** A request with as many of the first notices as fit. */
    Message message(List<Notice> waiting, Instant now) {
        int count = 1;
        while (count < waiting.size()
                && body(waiting.subList(0, count + 1), now).getBytes(UTF_8).length <= type.bytes) {
            count++;
        }
        List<Notice> notices = waiting.subList(0, count);
        if (type != Type.DINGTALK || secret.isEmpty()) {
            return new Message(url, body(notices, now), notices);
        }
        String sign = URLEncoder.encode(sign(secret, now.toEpochMilli() + "\n" + secret), UTF_8);
        return new Message(
                URI.create(url + (url.getRawQuery() == null ? "?" : "&") + "timestamp=" + now.toEpochMilli() + "&sign="
                        + sign),
                body(notices, now),
                notices);
    }

    private String body(List<Notice> notices, Instant now) {
        String text = notices.stream().map(this::line).collect(Collectors.joining("\n"));
        ObjectNode body = JSON.createObjectNode();
        switch (type) {
            case WECOM, DINGTALK ->
                body.put("msgtype", "text").putObject("text").put("content", text);
            case FEISHU -> {
                body.put("msg_type", "text").putObject("content").put("text", text);
                if (!secret.isEmpty()) {
                    body.put("timestamp", String.valueOf(now.getEpochSecond()))
                            .put("sign", sign(now.getEpochSecond() + "\n" + secret, ""));
                }
            }
            case SLACK -> body.put("text", text).put("mrkdwn", false).put("unfurl_links", false);
            case WEBHOOK -> {
                ArrayNode alerts = body.put("text", text).putArray("alerts");
                notices.forEach(notice -> alerts.addObject()
                        .put("id", notice.id())
                        .put("status", notice.firing() ? "firing" : "resolved")
                        .put("check", notice.check())
                        .put("kind", notice.kind())
                        .put("subject", notice.subject())
                        .put("message", notice.message())
                        .put("time", Instant.ofEpochMilli(notice.time()).toString()));
            }
        }
        return body.toString();
    }

    /** Defuses angle brackets. They are each chat's markup, with which a value from a table could mention everybody. */
    private String line(Notice notice) {
        String line = "%s %s %s: %s"
                .formatted(prefix, notice.firing() ? "FIRING" : "RESOLVED", notice.check(), notice.message())
                .replaceAll("[\\p{Cc}\\u2028\\u2029]+", " ");
        if (line.length() > LINE_CHARACTERS) {
            line = line.substring(0, line.offsetByCodePoints(LINE_CHARACTERS, -1)) + "…";
        }
        return switch (type) {
            case WECOM, DINGTALK, FEISHU -> line.replace('<', '＜').replace('>', '＞');
            case SLACK -> line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
            case WEBHOOK -> line;
        };
    }

    private static String sign(String key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), mac.getAlgorithm()));
            return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The robots refuse with the status 200, and a code in the body. */
    boolean accepted(int status, String body) {
        try {
            return status / 100 == 2
                    && switch (type) {
                        case WECOM, DINGTALK ->
                            JSON.readTree(body).path("errcode").asInt(-1) == 0;
                        case FEISHU -> JSON.readTree(body).path("code").asInt(-1) == 0;
                        case SLACK, WEBHOOK -> true;
                    };
        } catch (JsonProcessingException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return key();
    }

    /** The channel's name in the history database. It leaves out the address's path and query, which hold a secret. */
    String key() {
        return "%s at %s (%.8s)"
                .formatted(
                        type.word,
                        url.getHost(),
                        UUID.nameUUIDFromBytes(url.toString().getBytes(UTF_8)));
    }
}
