package dev.skep.bench.faults;

import dev.skep.core.batch.CommitStep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;

/**
 * Flink's own TaskManager, which stops at each step of a commit. It prints the step, and goes on when it
 * reads a byte. It learns of the steps from the sink's debug log, so the sink needs no hook.
 */
public final class TaskManagerMain {
    static final String STEP_PREFIX = "commit step ";

    private TaskManagerMain() {}

    public static void main(String[] arguments) throws Exception {
        AbstractAppender gate = new AbstractAppender("gate", null, null, false, Property.EMPTY_ARRAY) {
            @Override
            public synchronized void append(LogEvent event) {
                for (Object parameter :
                        Objects.requireNonNullElse(event.getMessage().getParameters(), new Object[0])) {
                    if (parameter instanceof CommitStep step) {
                        waitAt(step);
                    }
                }
            }
        };
        gate.start();
        Configurator.setLevel(CommitStep.class, Level.DEBUG);
        ((Logger) LogManager.getLogger(CommitStep.class)).addAppender(gate);
        TaskManagerRunner.main(arguments);
    }

    private static void waitAt(CommitStep step) {
        System.out.println(STEP_PREFIX + step);
        try {
            if (System.in.read() < 0) {
                Runtime.getRuntime().halt(1);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
