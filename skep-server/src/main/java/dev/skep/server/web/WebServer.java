package dev.skep.server.web;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.jobs.EmbeddedFlink;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.JobReading;
import dev.skep.server.ClientEndpoint;
import dev.skep.server.http.AccessControl;
import dev.skep.server.http.HttpListener;
import dev.skep.server.monitor.PrometheusMetrics;
import dev.skep.server.security.ListenAddress;
import dev.skep.server.security.Permission;
import dev.skep.sql.error.ErrorReport;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.javalin.http.staticfiles.Location;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's pages, their data, and the metrics. Only the pages' own files, which hold no data, need no token. */
public final class WebServer implements ClientEndpoint {
    private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
    private static final int MOST_REQUEST_BYTES = 1 << 20;
    private static final JsonMapper JSON = new JsonMapper();

    private final AccessControl access;
    private final PageData views;
    private final Actions actions;
    private final FlinkPage flinkPage;

    /** Apart, so that the read-only token can neither see nor cancel the other's, nor take their places. */
    private final Map<Permission, Tasks> tasks;

    private final HttpListener listener;

    public WebServer(
            ListenAddress address,
            AccessControl access,
            HistoryDatabase history,
            Supplier<List<JobReading>> jobs,
            Supplier<Optional<EmbeddedFlink>> flink,
            Actions actions) {
        this.access = access;
        this.views = new PageData(history, jobs);
        this.actions = actions;
        this.flinkPage = new FlinkPage(flink);
        this.tasks = Map.of(Permission.READ, new Tasks(), Permission.WRITE, new Tasks());
        try {
            this.listener = new HttpListener(address, "--port", config -> {
                config.staticFiles.add("/dev/skep/server/web/pages", Location.CLASSPATH);
                config.staticFiles.enableWebjars();
                guard(config.routes);
                looking(config.routes);
                acting(config.routes);
                config.routes.get(FlinkPage.PREFIX + "*", flinkPage::forward);
            });
        } catch (RuntimeException e) {
            tasks.values().forEach(Tasks::close);
            throw e;
        }
    }

    private void guard(RoutesConfig routes) {
        routes.before(request -> {
            request.header(
                    "Content-Security-Policy",
                    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
            request.header("X-Content-Type-Options", "nosniff")
                    .header("Referrer-Policy", "no-referrer")
                    .header("Cache-Control", "no-store");
            if (request.path().startsWith(FlinkPage.PREFIX)) {
                access.requireOwnName(request);
            } else {
                access.requireOwnPage(request);
            }
        });
        routes.exception(
                HttpResponseException.class,
                (refusal, request) -> refuse(request, refusal.getStatus(), String.valueOf(refusal.getMessage())));
        routes.exception(Exception.class, (failure, request) -> {
            // The path of Flink's page holds a pass.
            LOG.warn("Cannot answer {}", request.path().replaceFirst("^/flink/[^/]*", "/flink"), failure);
            refuse(request, 500, ErrorReport.brief(failure));
        });
    }

    private static void refuse(Context request, int status, String why) {
        request.status(status).contentType("text/plain; charset=utf-8").result(why);
    }

    /** Every route is made through this, but that of Flink's page, which checks its pass. */
    private Handler guarded(Handler handler) {
        return request -> {
            var unused = permissionOf(request);
            handler.handle(request);
        };
    }

    private Permission permissionOf(Context request) {
        return access.permissionOf(request, "Give the token that skep serve has printed.");
    }

    private boolean isReadOnly(Context request) {
        return permissionOf(request) == Permission.READ;
    }

    private void requireWriting(Context request) {
        if (isReadOnly(request)) {
            throw new ForbiddenResponse("This console is read-only with your token.");
        }
    }

    private Handler json(FunctionWithException<Context, Object, IOException> answer) {
        return guarded(request ->
                request.contentType("application/json").result(JSON.writeValueAsBytes(answer.apply(request))));
    }

    private void looking(RoutesConfig routes) {
        routes.get("/metrics", guarded(request -> {
            ByteArrayOutputStream page = new ByteArrayOutputStream();
            PrometheusMetrics.write(views.history(), views.readings().get(), page);
            request.contentType(PrometheusMetrics.CONTENT_TYPE).result(page.toByteArray());
        }));
        routes.get(
                "/api/server",
                json(request -> Map.of("readOnly", isReadOnly(request), "now", System.currentTimeMillis())));
        routes.get("/api/tables", json(request -> views.tables()));
        routes.get(
                "/api/table",
                json(request -> views.table(
                        String.valueOf(request.queryParam("name")),
                        Duration.ofHours(NumberUtils.toShort(request.queryParam("hours"), (short) 1)))));
        // The page of another cluster may take no token, and can cancel a job.
        routes.get("/api/jobs", json(request -> views.jobs(isReadOnly(request) ? page -> "" : flinkPage::linkTo)));
        routes.get(
                "/api/flink",
                json(request -> isReadOnly(request) ? "" : flinkPage.link().orElse("")));
        routes.get("/api/flows", json(request -> views.flows()));
        routes.get("/api/results", json(request -> views.results(CheckResult.KEPT)));
        routes.get("/api/one-off", json(request -> views.results(CheckResult.ONE_OFF)));
        routes.get("/api/reconciliations", json(request -> views.reconciliations()));
        routes.get("/api/notices", json(request -> views.notices()));
    }

    private void acting(RoutesConfig routes) {
        routes.post("/api/execute", json(request -> {
            Actions.Script script = script(body(request));
            Actions allowed = isReadOnly(request) ? actions.readOnly() : actions;
            return tasksOf(request).start((console, printer) -> allowed.execute(script, console, printer));
        }));
        routes.post("/api/submit", json(request -> {
            requireWriting(request);
            JsonNode body = body(request);
            Actions.Script script = script(body);
            return tasksOf(request)
                    .start((console, printer) ->
                            actions.submit(body.path("name").asText(), script, console));
        }));
        routes.post("/api/stop", json(request -> {
            requireWriting(request);
            String name = body(request).path("name").asText();
            return tasksOf(request).start((console, printer) -> actions.stop(name, console));
        }));
        routes.get(
                "/api/tasks/{id}",
                json(request -> task(request).view(NumberUtils.toLong(request.queryParam("version"), -1))));
        routes.get(
                "/api/tasks/{id}/csv",
                guarded(request -> request.contentType("text/csv; charset=utf-8")
                        .result(task(request).csv().getBytes(StandardCharsets.UTF_8))));
        routes.delete("/api/tasks/{id}", json(request -> {
            task(request).cancel();
            return true;
        }));
    }

    private Tasks tasksOf(Context request) {
        return Objects.requireNonNull(tasks.get(permissionOf(request)));
    }

    private Task task(Context request) {
        return tasksOf(request).get(request.pathParam("id"));
    }

    private static JsonNode body(Context request) throws IOException {
        byte[] bytes = HttpListener.body(
                request, MOST_REQUEST_BYTES, "A request may have 1 MiB. Give a larger script to skep run.");
        try {
            return JSON.readTree(bytes);
        } catch (JsonProcessingException e) {
            throw new BadRequestResponse("The request is not JSON.");
        }
    }

    private static Actions.Script script(JsonNode body) {
        if (body.path("sql").asText().isBlank()) {
            throw new BadRequestResponse("There is no statement.");
        }
        return new Actions.Script(
                body.path("sql").asText(),
                body.path("streaming").asBoolean(),
                body.path("hive").asBoolean());
    }

    @Override
    public String address() {
        return listener.address() + "/";
    }

    @Override
    public void close() {
        try {
            listener.close();
        } finally {
            tasks.values().forEach(Tasks::close);
        }
    }
}
