package dev.skep.local;

import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/**
 * A home's server, while it answers.
 *
 * @param background whether {@code skep up} has started it
 * @param addresses those of its endpoints, by the names under which {@code skep status} shows them
 * @param commands how the home's commands reach it
 * @param warning what it could not take up at its start, or else empty
 */
public record RunningServer(
        long pid, boolean background, Map<String, String> addresses, CommandPort commands, String warning) {
    private static final String ADDRESS = "address.";

    /**
     * A port of loopback, and what each side says in order to show that it can read the home.
     *
     * @param jvm the fingerprint of its build, user and the like
     * @param settings that of its Hive, login and variables
     */
    public record CommandPort(int port, String greeting, String answer, String jvm, String settings) {
        @Override
        public String toString() {
            return "port " + port;
        }
    }

    Map<String, String> asProperties() {
        Map<String, String> values = new HashMap<>(Map.of(
                "pid",
                String.valueOf(pid),
                "background",
                String.valueOf(background),
                "warning",
                warning,
                "port",
                String.valueOf(commands.port()),
                "greeting",
                commands.greeting(),
                "answer",
                commands.answer(),
                "jvm",
                commands.jvm(),
                "settings",
                commands.settings()));
        addresses.forEach((name, address) -> values.put(ADDRESS + name, address));
        return values;
    }

    static RunningServer of(Properties values) {
        Map<String, String> addresses = new TreeMap<>();
        for (String key : values.stringPropertyNames()) {
            if (key.startsWith(ADDRESS)) {
                addresses.put(key.substring(ADDRESS.length()), values.getProperty(key, ""));
            }
        }
        return new RunningServer(
                Long.parseLong(values.getProperty("pid", "0")),
                Boolean.parseBoolean(values.getProperty("background")),
                addresses,
                new CommandPort(
                        Integer.parseInt(values.getProperty("port", "0")),
                        values.getProperty("greeting", ""),
                        values.getProperty("answer", ""),
                        values.getProperty("jvm", ""),
                        values.getProperty("settings", "")),
                values.getProperty("warning", ""));
    }
}
