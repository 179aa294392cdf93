package dev.skep.server.web;

import dev.skep.jobs.EmbeddedFlink;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.http.UnauthorizedResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The embedded Flink's own page, for looking only.
 *
 * <p>A browser adds no header to that page's requests, and would send a cookie to every other port of the host. So the
 * page has a pass in its path, which ends by itself and is good for nothing else. The page runs in a sandbox, since its
 * scripts could otherwise read the console's token.
 */
final class FlinkPage {
    static final String PREFIX = "/flink/";

    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static final String POLICY =
            "sandbox allow-scripts allow-downloads; default-src 'self' 'unsafe-inline' data:;"
                    + " form-action 'none'; frame-ancestors 'none'";

    /** What the page asks for. Some other GETs cancel or stop a job, or give a query's rows. */
    private static final Pattern FOR_LOOKING = Pattern.compile("""
            |config|overview|[\\w.-]+\\.(html|js|css|txt)
            |(assets|jobmanager|taskmanagers)(/[\\w-][\\w.-]*+)*+
            |jobs/overview
            |jobs/\\p{XDigit}{32}(/(checkpoints|config|exceptions|jobmanager|metrics|plan|status|vertices)(/[\\w-]++)*+)?
            """, Pattern.COMMENTS);

    private final Supplier<Optional<EmbeddedFlink>> flink;
    private final Passes passes = new Passes(InstantSource.system());
    private final HttpClient http = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();

    FlinkPage(Supplier<Optional<EmbeddedFlink>> flink) {
        this.flink = flink;
    }

    /** The link to its first page, relative to the console. Empty while Flink does not run. */
    Optional<String> link() {
        return flink.get().map(running -> withPass());
    }

    /** The link to a job's page. That of another cluster's job stays as it is. */
    String linkTo(String page) {
        URI direct = URI.create(page);
        return flink.get().filter(running -> running.isAt(direct)).isPresent()
                ? withPass() + "#" + direct.getRawFragment()
                : page;
    }

    private String withPass() {
        return PREFIX.substring(1) + passes.issue() + "/";
    }

    /** Answers a GET whose path begins with the prefix. */
    void forward(Context request) throws IOException, InterruptedException {
        String[] parts = request.path().substring(PREFIX.length()).split("/", 2);
        if (parts.length < 2 || !passes.accept(parts[0])) {
            throw new UnauthorizedResponse("This link has expired. Open Flink's page from the console's Jobs page.");
        }
        // The origin of a page in a sandbox is "null". The pass is what lets it in.
        request.header("Content-Security-Policy", POLICY)
                .header("Access-Control-Allow-Origin", "null")
                .header("Access-Control-Allow-Credentials", "true");
        if (!FOR_LOOKING.matcher(parts[1]).matches()) {
            throw new ForbiddenResponse("Through the console, Flink's page can only show things.");
        }
        EmbeddedFlink running =
                flink.get().orElseThrow(() -> new ServiceUnavailableResponse("The embedded Flink is not running."));
        HttpResponse<InputStream> reply =
                http.send(toFlink(running, parts[1], request), HttpResponse.BodyHandlers.ofInputStream());
        reply.headers().firstValue("Content-Type").ifPresent(request::contentType);
        request.status(reply.statusCode()).result(reply.body());
    }

    private static HttpRequest toFlink(EmbeddedFlink flink, String path, Context request) {
        // The names of metrics hold characters that a browser leaves as they are, and that a URI may not have.
        String query = Optional.ofNullable(request.queryString())
                .map(given -> "?"
                        + Pattern.compile("[\"\\\\^`{|}]")
                                .matcher(given)
                                .replaceAll(found ->
                                        "%%%02X".formatted((int) found.group().charAt(0))))
                .orElse("");
        HttpRequest.Builder forwarded = HttpRequest.newBuilder(URI.create(flink.address() + "/" + path + query))
                .timeout(TIMEOUT);
        flink.authorization().ifPresent(value -> forwarded.header("Authorization", value));
        return forwarded.build();
    }
}
