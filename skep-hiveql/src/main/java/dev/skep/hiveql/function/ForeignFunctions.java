package dev.skep.hiveql.function;

import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** The functions that are written against Hive's own classes. The bridge has them, if its jar is there. */
public interface ForeignFunctions {
    Optional<Definition> builtin(String name);

    Set<String> builtinNames();

    /** Empty for a class that is no UDF, UDAF or UDTF of Hive's. */
    Optional<Definition> ofClass(String name, ClassLoader usersJars);

    static Optional<ForeignFunctions> find() {
        return ServiceLoader.load(ForeignFunctions.class, ForeignFunctions.class.getClassLoader())
                .findFirst();
    }
}
