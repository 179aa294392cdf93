package dev.skep.cli.output;

import dev.skep.jobs.Secrets;
import java.nio.charset.StandardCharsets;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Node;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.config.plugins.PluginAttribute;
import org.apache.logging.log4j.core.config.plugins.PluginFactory;
import org.apache.logging.log4j.core.layout.AbstractStringLayout;
import org.apache.logging.log4j.core.layout.PatternLayout;

/** Log4j's pattern layout, less the {@link Secrets}. */
@Plugin(name = "DiscreetLayout", category = Node.CATEGORY, elementType = "layout")
public final class DiscreetLayout extends AbstractStringLayout {
    private final PatternLayout lines;

    private DiscreetLayout(String pattern) {
        super(StandardCharsets.UTF_8);
        lines = PatternLayout.newBuilder().withPattern(pattern).build();
    }

    @PluginFactory
    public static DiscreetLayout create(@PluginAttribute("pattern") String pattern) {
        return new DiscreetLayout(pattern);
    }

    @Override
    public String toSerializable(LogEvent event) {
        return Secrets.hide(lines.toSerializable(event));
    }
}
