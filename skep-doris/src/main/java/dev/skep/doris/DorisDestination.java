package dev.skep.doris;

import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.hc.core5.http.HttpHost;

/**
 * A table in Doris, and how to reach it.
 *
 * @param loaders the nodes that loads are sent to
 */
record DorisDestination(List<URI> frontends, List<URI> loaders, String database, String table, Configuration options)
        implements Serializable {
    /** Doris takes 128 characters, and the rest of a label is a UUID. */
    private static final Pattern LABEL_PREFIX = Pattern.compile("[-_:A-Za-z0-9]{0,90}");

    static DorisDestination of(Configuration options) {
        String[] name = options.get(DorisOptions.TABLE).split("\\.", -1);
        if (name.length != 2 || name[0].isBlank() || name[1].isBlank()) {
            throw invalid(options, DorisOptions.TABLE, "Give DATABASE.TABLE.");
        }
        if (!LABEL_PREFIX.matcher(options.get(DorisOptions.LABEL_PREFIX)).matches()) {
            throw invalid(options, DorisOptions.LABEL_PREFIX, "Give up to 90 ASCII letters, digits, '-', '_' and ':'.");
        }
        if (options.get(DorisOptions.RETRIES) < 0) {
            throw invalid(options, DorisOptions.RETRIES, "Give 0 or more.");
        }
        if (options.get(DorisOptions.INTERVAL).toMillis() < 1) {
            throw invalid(options, DorisOptions.INTERVAL, "Give at least 1 ms.");
        }
        List<URI> frontends = nodes(options, DorisOptions.FRONTENDS);
        return new DorisDestination(
                frontends,
                options.contains(DorisOptions.BACKENDS) ? nodes(options, DorisOptions.BACKENDS) : frontends,
                name[0].strip(),
                name[1].strip(),
                options);
    }

    private static List<URI> nodes(Configuration options, ConfigOption<String> option) {
        List<URI> nodes = new ArrayList<>();
        for (String node : options.get(option).split(",", -1)) {
            try {
                nodes.add(new URI(HttpHost.create(node.strip()).toURI()));
            } catch (URISyntaxException | IllegalArgumentException e) {
                throw invalid(options, option, "Give HOST:PORT of each node's HTTP server, parted by commas.");
            }
        }
        return nodes;
    }

    private static ValidationException invalid(Configuration options, ConfigOption<?> option, String advice) {
        return new ValidationException(
                "'%s' is not a value of %s. %s".formatted(options.get(option), option.key(), advice));
    }

    boolean commitsInTwoPhases() {
        return options.get(DorisOptions.TWO_PHASES) && !options.get(DorisOptions.BATCHES);
    }

    /** Without the password. */
    @Override
    public String toString() {
        return "the Doris table " + database + "." + table;
    }
}
