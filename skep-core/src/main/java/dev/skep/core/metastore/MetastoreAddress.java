package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Where one metastore listens. */
record MetastoreAddress(String host, int port) {
    private static final int DEFAULT_PORT = 9083;

    static List<MetastoreAddress> listOf(HiveSettings settings) {
        String uris = settings.get(HiveSettings.METASTORE_URIS, "metastore.thrift.uris")
                .orElseThrow(() -> new SkepException(ErrorCode.INVALID_CONFIGURATION, "no metastore is configured")
                        .withAdvice("Set hive.metastore.uris in hive-site.xml, such as thrift://host:9083."));
        requireSupported(settings, uris);
        return Arrays.stream(uris.split(",", -1))
                .map(String::strip)
                .map(MetastoreAddress::parse)
                .toList();
    }

    private static void requireSupported(HiveSettings settings, String uris) {
        // Addresses that the user gives in place of the site's need no discovery.
        if (!uris.toLowerCase(Locale.ROOT).startsWith("thrift://")) {
            String advice = "Give the metastores' own addresses, such as thrift://host:9083, in hive.metastore.uris"
                    + " or the catalog's option 'metastore'.";
            requireOneOf(settings, "service.discovery.mode", Set.of(), advice);
            requireOneOf(settings, "uri.resolver", Set.of(), advice);
        }
        requireOneOf(
                settings,
                "client.thrift.transport.mode",
                Set.of("binary"),
                "Run one metastore with the binary transport, and give Skep its address and hive-site.xml.");
        requireOneOf(
                settings,
                "client.auth.mode",
                Set.of("nosasl", "kerberos"),
                "Skep logs in to a metastore with Kerberos or a delegation token.");
    }

    private static void requireOneOf(HiveSettings settings, String key, Set<String> supported, String advice) {
        settings.ofMetastoreKey(key)
                .filter(value -> !supported.contains(value.toLowerCase(Locale.ROOT)))
                .ifPresent(value -> {
                    throw new SkepException(
                                    ErrorCode.INVALID_CONFIGURATION,
                                    "hive.metastore.%s is '%s', which Skep does not support".formatted(key, value))
                            .withAdvice(advice);
                });
    }

    private static MetastoreAddress parse(String text) {
        try {
            URI uri = new URI(text).parseServerAuthority();
            if (!"thrift".equalsIgnoreCase(uri.getScheme()) || uri.getHost() == null || uri.getPort() > 0xFFFF) {
                throw new URISyntaxException(text, "Not a Thrift address");
            }
            return new MetastoreAddress(uri.getHost(), uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort());
        } catch (URISyntaxException e) {
            throw new SkepException(ErrorCode.INVALID_CONFIGURATION, e, "'" + text + "' is not a metastore address")
                    .withAdvice("Write it like thrift://host:9083, with commas between several.");
        }
    }

    @Override
    public String toString() {
        return "thrift://" + host + ":" + port;
    }
}
