package dev.skep.sql.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.flink.HiveModule;
import dev.skep.hiveql.function.ForeignFunctions;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Release;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ddl.CreateCatalogFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateTempSystemFunctionOperation;
import org.apache.flink.table.resource.ResourceManager;
import org.slf4j.LoggerFactory;

/** Lets CREATE FUNCTION, and the metastore's functions, name a class that is written for Hive. */
record UserFunctions(FunctionCatalog functions, ResourceManager resources) implements FunctionDefinitionFactory {
    @Override
    public FunctionDefinition createFunctionDefinition(String name, CatalogFunction function, Context context) {
        return bridged(name, function)
                .orElseGet(() ->
                        UserDefinedFunctionHelper.instantiateFunction(context.getClassLoader(), null, name, function));
    }

    /** False if the statement makes no temporary function that is Hive's or has jars. */
    boolean registers(Operation operation) {
        if (operation instanceof CreateTempSystemFunctionOperation create) {
            Optional<UserDefinedFunction> function = bridged(create.getFunctionName(), create.getCatalogFunction());
            function.ifPresent(found -> {
                // Hive lets a script define one again.
                functions.dropTemporarySystemFunction(create.getFunctionName(), true);
                functions.registerTemporarySystemFunction(create.getFunctionName(), found, false);
            });
            if (function.isEmpty() && hasJars(create.getCatalogFunction())) {
                functions.registerTemporarySystemFunction(
                        create.getFunctionName(), withoutJars(create.getCatalogFunction()), create.isIgnoreIfExists());
                return true;
            }
            return function.isPresent();
        }
        if (operation instanceof CreateCatalogFunctionOperation create) {
            Optional<UserDefinedFunction> function =
                    bridged(create.getFunctionIdentifier().getObjectName(), create.getCatalogFunction());
            function.ifPresent(found -> functions.registerTemporaryCatalogFunction(
                    UnresolvedIdentifier.of(create.getFunctionIdentifier()), found, create.isIgnoreIfExists()));
            if (function.isEmpty() && hasJars(create.getCatalogFunction())) {
                functions.registerTemporaryCatalogFunction(
                        UnresolvedIdentifier.of(create.getFunctionIdentifier()),
                        withoutJars(create.getCatalogFunction()),
                        create.isIgnoreIfExists());
                return true;
            }
            return function.isPresent();
        }
        return false;
    }

    private static boolean hasJars(CatalogFunction function) {
        return function.getFunctionLanguage() == FunctionLanguage.JAVA
                && !function.getFunctionResources().isEmpty();
    }

    /** The session has the jars by now, and Flink fails at a function that names one which it already has. */
    private static CatalogFunction withoutJars(CatalogFunction function) {
        return new CatalogFunctionImpl(function.getClassName(), FunctionLanguage.JAVA);
    }

    private Optional<UserDefinedFunction> bridged(String name, CatalogFunction function) {
        if (function.getFunctionLanguage() != FunctionLanguage.JAVA) {
            return Optional.empty();
        }
        functions.registerFunctionJarResources(name, function.getFunctionResources());
        ClassLoader jars = resources.getUserClassLoader();
        try {
            if (FunctionDefinition.class.isAssignableFrom(Class.forName(function.getClassName(), false, jars))) {
                return Optional.empty();
            }
        } catch (ClassNotFoundException | NoClassDefFoundError notFlinks) {
            LoggerFactory.getLogger(UserFunctions.class)
                    .debug("{} is no class of Flink's", function.getClassName(), notFlinks);
        }
        try {
            return ForeignFunctions.find()
                    .flatMap(bridge -> bridge.ofClass(function.getClassName(), jars))
                    .map(found -> HiveModule.function(name, found, Release.HIVE_4));
        } catch (Misuse e) {
            throw new SkepException(
                    ErrorCode.INVALID_SQL, e, "cannot load the function " + name, String.valueOf(e.getMessage()));
        }
    }
}
