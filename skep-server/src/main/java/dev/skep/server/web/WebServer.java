package dev.skep.server.web;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.JobReading;
import dev.skep.server.monitor.PrometheusMetrics;
import dev.skep.sql.error.ErrorReport;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.javalin.http.staticfiles.Location;
import io.javalin.util.JavalinException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's pages, their data, and the metrics. Only the pages' own files, which hold no data, need no token. */
public final class WebServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
    private static final int MOST_REQUEST_BYTES = 1 << 20;
    private static final JsonMapper JSON = new JsonMapper();

    private final AccessControl access;
    private final PageData views;
    private final Actions actions;
    private final Tasks tasks;
    private final Javalin server;

    public WebServer(AccessControl access, HistoryDatabase history, Supplier<List<JobReading>> jobs, Actions actions) {
        this.access = access;
        this.views = new PageData(history, jobs);
        this.actions = actions;
        this.tasks = new Tasks();
        this.server = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.http.maxRequestSize = MOST_REQUEST_BYTES;
            config.staticFiles.add("/dev/skep/server/web/pages", Location.CLASSPATH);
            config.staticFiles.enableWebjars();
            guard(config.routes);
            looking(config.routes);
            acting(config.routes);
        });
    }

    private void guard(RoutesConfig routes) {
        routes.before(request -> {
            request.header(
                    "Content-Security-Policy",
                    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
            request.header("X-Content-Type-Options", "nosniff")
                    .header("Referrer-Policy", "no-referrer")
                    .header("Cache-Control", "no-store");
            access.requireOwnPage(request);
        });
        routes.exception(
                HttpResponseException.class,
                (refusal, request) -> refuse(request, refusal.getStatus(), String.valueOf(refusal.getMessage())));
        routes.exception(Exception.class, (failure, request) -> {
            LOG.warn("Cannot answer {}", request.path(), failure);
            refuse(request, 500, ErrorReport.brief(failure));
        });
    }

    private static void refuse(Context request, int status, String why) {
        request.status(status).contentType("text/plain; charset=utf-8").result(why);
    }

    /** Every route is made through this. */
    private Handler guarded(Handler handler) {
        return request -> {
            access.requireToken(request);
            handler.handle(request);
        };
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
                json(request -> Map.of("readOnly", access.readOnly(), "now", System.currentTimeMillis())));
        routes.get("/api/tables", json(request -> views.tables()));
        routes.get(
                "/api/table",
                json(request -> views.table(
                        String.valueOf(request.queryParam("name")),
                        Duration.ofHours(NumberUtils.toShort(request.queryParam("hours"), (short) 1)))));
        routes.get("/api/jobs", json(request -> views.jobs(!access.readOnly())));
        routes.get("/api/flows", json(request -> views.flows()));
        routes.get("/api/results", json(request -> views.results(CheckResult.KEPT)));
        routes.get("/api/one-off", json(request -> views.results(CheckResult.ONE_OFF)));
        routes.get("/api/reconciliations", json(request -> views.reconciliations()));
        routes.get("/api/notices", json(request -> views.notices()));
    }

    private void acting(RoutesConfig routes) {
        routes.post("/api/execute", json(request -> {
            Actions.Script script = script(body(request));
            return tasks.start((console, printer) -> actions.execute(script, console, printer));
        }));
        routes.post("/api/submit", json(request -> {
            access.requireWriting();
            JsonNode body = body(request);
            Actions.Script script = script(body);
            return tasks.start(
                    (console, printer) -> actions.submit(body.path("name").asText(), script, console));
        }));
        routes.post("/api/stop", json(request -> {
            access.requireWriting();
            String name = body(request).path("name").asText();
            return tasks.start((console, printer) -> actions.stop(name, console));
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

    private Task task(Context request) {
        return tasks.get(request.pathParam("id"));
    }

    private static JsonNode body(Context request) throws IOException {
        byte[] bytes = request.bodyInputStream().readNBytes(MOST_REQUEST_BYTES + 1);
        if (bytes.length > MOST_REQUEST_BYTES) {
            throw new HttpResponseException(413, "A request may have 1 MiB. Give a larger script to skep run.");
        }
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

    /** Returns the address. */
    public String start(String host, int port) {
        try {
            server.start(host, port);
            return "http://%s:%d/"
                    .formatted(
                            host.contains(":") ? "[" + host + "]" : host.equals("0.0.0.0") ? "127.0.0.1" : host,
                            server.port());
        } catch (JavalinException e) {
            throw new SkepException(
                            ErrorCode.SERVICE_FAILED,
                            e,
                            "cannot listen on " + host + ":" + port,
                            ExceptionUtils.getRootCauseMessage(e))
                    .withAdvice("Give another --port or --host.");
        }
    }

    @Override
    public void close() {
        try (tasks) {
            server.stop();
        }
    }
}
