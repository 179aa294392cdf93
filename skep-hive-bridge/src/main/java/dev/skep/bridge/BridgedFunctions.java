package dev.skep.bridge;

import dev.skep.hiveql.function.Bound;
import dev.skep.hiveql.function.Definition;
import dev.skep.hiveql.function.ForeignFunctions;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.function.Site;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Hive's other built-in functions, and users' own. */
public final class BridgedFunctions implements ForeignFunctions {
    @Override
    public Optional<Definition> builtin(String name) {
        ClassLoader own = BridgedFunctions.class.getClassLoader();
        HiveLoader loader = HiveLoader.above(own);
        return loader.within(() -> loader.inside().classOfBuiltin(name)).flatMap(found -> ofClass(found, own));
    }

    @Override
    public Set<String> builtinNames() {
        HiveLoader loader = HiveLoader.above(BridgedFunctions.class.getClassLoader());
        return loader.within(() -> loader.inside().builtinNames());
    }

    @Override
    public Optional<Definition> ofClass(String name, ClassLoader usersJars) {
        HiveLoader loader = HiveLoader.above(usersJars);
        return loader.within(() -> loader.inside().traits(loader.loadClass(name)))
                .map(traits -> new OfClass(name, traits, loader));
    }

    private static final class OfClass implements Definition {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final Kind kind;
        private final boolean deterministic;

        /** While the statement is planned, for the planner does not tell a function about the session's jars. */
        private final transient @Nullable HiveLoader ofSession;

        OfClass(String name, Inside.Traits traits, HiveLoader ofSession) {
            this.name = name;
            this.kind = traits.kind();
            this.deterministic = traits.deterministic();
            this.ofSession = ofSession;
        }

        @Override
        public Kind kind() {
            return kind;
        }

        @Override
        public boolean isDeterministic() {
            return deterministic;
        }

        @Override
        public Bound bind(Site site) {
            HiveLoader loader = ofSession == null ? HiveLoader.above(site.loader()) : ofSession;
            Bound bound = loader.within(() -> loader.inside().bind(loader.loadClass(name), site));
            return new Bound(bound.parameters(), bound.result(), new Bound.Code() {
                @Override
                public @Nullable Object apply(@Nullable Object[] arguments) {
                    return loader.within(() -> bound.code().apply(arguments));
                }

                @Override
                public void finish() {
                    loader.within(Executors.callable(bound.code()::finish));
                }
            });
        }
    }
}
