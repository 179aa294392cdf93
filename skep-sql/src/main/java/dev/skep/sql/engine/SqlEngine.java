package dev.skep.sql.engine;

import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.flink.input.StartOffsets;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.jobs.run.JobPlan;
import dev.skep.ops.sql.Field;
import dev.skep.sql.script.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;

/** One SQL session: the only way that Skep reaches Flink's SQL Gateway. */
public interface SqlEngine extends AutoCloseable {
    String HIVE_CATALOG = "hive";

    /**
     * What a job needs in order to go on where an earlier one has left off.
     *
     * @param savedOrigins the inputs that its saved state has positions in
     * @param deadLetterOptions options that hold for its dead-letter tables alone
     */
    record Retry(StartOffsets startOffsets, Set<String> savedOrigins, Configuration deadLetterOptions) {}

    /** A table or a view, as the session sees it. */
    record FoundTable(CatalogBaseTable definition, boolean temporary) {}

    static ObjectIdentifier identifierOf(TableName name) {
        return ObjectIdentifier.of(HIVE_CATALOG, name.database(), name.table());
    }

    /** Fails if the step is not Flink SQL. Asks no catalog, and changes nothing. */
    void checkSyntax(Step step);

    /** The step in Flink SQL. One in Hive's dialect is translated for the catalog as it is now. */
    Step translate(Step step);

    /** Fails if a translated step would. It changes only the session, which is then good for nothing but more of this. */
    void rehearse(Step step);

    /** From now on, SHOW CREATE TABLE masks a table's passwords. */
    void hidePasswords();

    /** Loads the planner's classes, which is worth doing while a service starts. */
    void warmUp();

    /** Registers the Hive catalog with these options, and makes it current. */
    void useHive(Map<String, String> catalogOptions);

    void addCatalog(String name, Map<String, String> options);

    /** The session's options, after its SET statements. */
    Configuration settings();

    /** Runs any step but a write. A query's job runs until its rows are closed. */
    Rows execute(Step step);

    /** What a translated step would read and write. It changes nothing. */
    PlanFacts factsOf(Step step);

    Versions versions();

    /** Whether the step is a CREATE TABLE AS whose table is there already. */
    boolean createsExistingTable(Step step);

    /**
     * Starts a write's job, with some options for that job alone. A CREATE TABLE AS writes to its table even if that
     * is there already.
     *
     * @param earlier what it takes over from its earlier tries
     * @param beforeSubmission sees the plan before the cluster does, and refuses it by throwing
     * @return empty if the write is done and needed no job
     */
    Optional<JobPlan> submit(Step step, Configuration options, Retry earlier, Consumer<JobPlan> beforeSubmission);

    /** Sets an option, unchecked. */
    void set(String key, String value);

    /** Gives an option the value that it had when the session began, or none. */
    void reset(String key);

    /** Those in use, in their order. */
    List<String> modules();

    /** That of the catalog {@value #HIVE_CATALOG}. */
    MetastoreConnection metastore();

    /** The options of that catalog, if a script has put its own in the place of the command's. */
    Optional<Map<String, String>> replacedHive();

    /** Whether the catalog is as a change would leave it. To be asked after a crash, before the change is repeated. */
    boolean hasTakenEffect(Step step);

    /** The table that the statement defines, as Flink's planner describes it. Creates nothing. */
    ResolvedCatalogMaterializedTable resolve(MaterializedStatement.CreateMaterialized create);

    /** The name with the current catalog and database, where it gives none. */
    ObjectIdentifier qualify(List<String> name);

    PlanFacts.Optimized optimizedFactsOf(String query);

    List<Field> columnsOf(String query);

    /** The tables that a query reads, also through views. */
    List<ObjectIdentifier> tablesOf(String query);

    /** As {@link dev.skep.ops.sql.BatchSql#keepsToTheDay}. */
    boolean keepsToTheDay(String query, Map<String, String> day, TableName source, List<String> tablesRead);

    Optional<FoundTable> table(ObjectIdentifier name);

    void createTable(ObjectIdentifier name, CatalogTable table);

    void dropTable(ObjectIdentifier name);

    /** The name under which a step that edits the table reads its rows with their ids. */
    String withIds(TableName table);

    /** A value that changes with the objects of in-memory catalogs, which end with the session. */
    Object inMemoryObjects();

    /** Candidates for a word that has been begun, after some text. */
    List<String> complete(String text, String begun);

    @Override
    void close();
}
