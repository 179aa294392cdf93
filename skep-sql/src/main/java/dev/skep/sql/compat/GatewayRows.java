package dev.skep.sql.compat;

import dev.skep.sql.engine.QueryRows;
import dev.skep.sql.result.Op;
import dev.skep.sql.result.ResultHeader;
import dev.skep.sql.result.compat.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.gateway.api.results.ResultSet;
import org.apache.flink.table.gateway.service.result.ResultFetcher;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Pages through a result of the gateway's. */
final class GatewayRows implements QueryRows {
    private static final int PAGE_SIZE = 5000;

    private final ResultFetcher fetcher;
    private final ResultHeader header;
    private final Values values;
    private final List<LogicalType> types;
    private final Consumer<Boolean> onClose;
    private final boolean hasContent;
    private long token;
    private boolean ended;

    /** @param onClose is told whether the last row has been fetched */
    GatewayRows(ResultFetcher fetcher, ResultHeader header, Consumer<Boolean> onClose) {
        this.fetcher = fetcher;
        this.header = header;
        this.values = new Values(header.zone());
        this.onClose = onClose;
        this.types = fetcher.getResultSchema().getColumnDataTypes().stream()
                .map(DataType::getLogicalType)
                .toList();
        // A page may be asked for twice, and this one is again by the first fetch.
        this.hasContent =
                fetcher.isQueryResult() || fetcher.fetchResults(0, PAGE_SIZE).getResultKind() != ResultKind.SUCCESS;
    }

    @Override
    public List<String> columns() {
        List<String> names =
                new ArrayList<>(hasContent ? fetcher.getResultSchema().getColumnNames() : List.of());
        if (header.updating()) {
            String op = "op";
            while (names.contains(op)) {
                op = "_" + op;
            }
            names.add(0, op);
        }
        return names;
    }

    @Override
    public Optional<List<List<@Nullable Object>>> fetch() {
        return fetchTyped().map(page -> page.stream().map(this::plain).toList());
    }

    @Override
    public ResultHeader header() {
        return header;
    }

    @Override
    public Optional<List<RowData>> fetchTyped() {
        ResultSet page = fetcher.fetchResults(token++, PAGE_SIZE);
        ended = page.getResultType() == ResultSet.ResultType.EOS;
        return ended ? Optional.empty() : Optional.of(page.getData());
    }

    private List<@Nullable Object> plain(RowData row) {
        List<@Nullable Object> plain = values.of(row, types);
        if (header.updating()) {
            plain.add(0, new Op(row.getRowKind().shortString()));
        }
        return plain;
    }

    @Override
    public void close() {
        try {
            onClose.accept(ended);
        } finally {
            fetcher.close();
        }
    }
}
