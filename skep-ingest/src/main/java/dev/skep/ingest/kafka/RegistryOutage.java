package dev.skep.ingest.kafka;

import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Tells a format that could not ask its schema registry, and so knows nothing of the record, from a bad record. */
final class RegistryOutage {
    private static final List<Class<? extends Exception>> OF_THE_NETWORK = List.of(
            SocketException.class,
            SocketTimeoutException.class,
            UnknownHostException.class,
            HttpTimeoutException.class,
            SSLException.class);

    /** Users bring Confluent's client, and Flink's jar of it has a prefix before this package. */
    private static final String CLIENT = "io.confluent.kafka.schemaregistry.client.rest.";

    /** The one answer that is about the record: the registry has no schema with its id. */
    private static final int SCHEMA_NOT_FOUND = 40403;

    private RegistryOutage() {}

    static boolean explains(Exception failure) {
        List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
        return causes.stream().noneMatch(RegistryOutage::isUnknownSchema)
                && causes.stream()
                        .anyMatch(cause -> OF_THE_NETWORK.stream().anyMatch(type -> type.isInstance(cause))
                                || Arrays.stream(cause.getStackTrace())
                                        .anyMatch(frame -> frame.getClassName().contains(CLIENT)));
    }

    private static boolean isUnknownSchema(Throwable cause) {
        try {
            return cause.getClass().getName().endsWith(CLIENT + "exceptions.RestClientException")
                    && MethodUtils.invokeMethod(cause, "getErrorCode").equals(SCHEMA_NOT_FOUND);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
