package dev.skep.sql.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.flink.catalog.MetastoreCatalog;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.translate.TranslationContext;
import dev.skep.hiveql.translate.Translator;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.value.Release;
import dev.skep.sql.config.HiveOptions;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.FunctionCatalog;

/** Translates a session's HiveQL: its statements, and the views that its catalogs hold. */
final class HiveDialect {
    private final Supplier<TableEnvironmentInternal> planner;
    private final Supplier<TableEnvironmentInternal> atWork;
    private final FunctionCatalog functions;
    private final Map<String, MetastoreCatalog> metastores = new LinkedHashMap<>();
    private final Set<String> expanding = new HashSet<>();
    private volatile boolean inHiveQl;

    /** @param atWork the planner that is reading a view. A new one would take over the session's catalogs from it. */
    HiveDialect(
            Supplier<TableEnvironmentInternal> planner,
            Supplier<TableEnvironmentInternal> atWork,
            FunctionCatalog functions) {
        this.planner = planner;
        this.atWork = atWork;
        this.functions = functions;
    }

    void serve(String name, MetastoreCatalog catalog) {
        metastores.put(name, catalog);
        catalog.translateViewsWith((view, query, columns) -> {
            if (!expanding.add(name + "." + view)) {
                throw new SkepException(ErrorCode.INVALID_TABLE, "the view " + view + " reads itself");
            }
            try {
                return Translator.view(query, HiveEnvironment.columns(columns), environment(atWork.get(), name));
            } catch (HiveQlException e) {
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_TABLE,
                        "cannot read the Hive view %s: %s".formatted(view, e.getMessage()),
                        "That is at line %d, column %d of: %s"
                                .formatted(e.line(), e.column(), StringUtils.abbreviate(query, 500)));
            } finally {
                expanding.remove(name + "." + view);
            }
        });
    }

    /** Notes the dialect of the statement at hand, for the views that it reads. */
    void speak(boolean hiveQl) {
        inHiveQl = hiveQl;
    }

    Translator.FlinkStatement translate(String statement, Command command) {
        TableEnvironmentInternal session = planner.get();
        return Translator.translate(statement, command, environment(session, session.getCurrentCatalog()));
    }

    private TranslationContext environment(TableEnvironmentInternal session, String catalog) {
        Release release = session.getConfig()
                .getOptional(ConfigOptions.key(HiveOptions.RELEASE).stringType().noDefaultValue())
                .map(HiveOptions::release)
                .or(() -> Optional.ofNullable(metastores.get(catalog))
                        .or(() -> metastores.values().stream().findFirst())
                        .map(metastore ->
                                metastore.hiveVersion() == HiveVersion.HIVE_4 ? Release.HIVE_4 : Release.HIVE_3))
                .orElse(Release.HIVE_4);
        return new HiveEnvironment(session, functions, metastores, catalog, release, inHiveQl);
    }
}
