package dev.skep.local;

import java.nio.file.Path;
import java.util.List;

/** Where things are in a home. The services' processes use it too, so it needs nothing but the JDK. */
record HomeLayout(Path root) {

    /** Everything that Skep creates beside the marker. */
    List<Path> directories() {
        return List.of(logs(), runs(), warehouse(), external(), services());
    }

    Path marker() {
        return root.resolve("skep-home.properties");
    }

    Path logs() {
        return root.resolve("logs");
    }

    Path runs() {
        return root.resolve("runs");
    }

    Path warehouse() {
        return root.resolve("warehouse");
    }

    Path external() {
        return root.resolve("external");
    }

    Path services() {
        return root.resolve("services");
    }

    /** Exists from {@code skep up} to {@code skep down}. */
    Path hold() {
        return services().resolve("hold");
    }

    /** The locks, ports and addresses of {@code skep serve}. */
    Path server() {
        return services().resolve("server");
    }

    Path jobOutcomes() {
        return directory(Service.FLINK).resolve("outcomes");
    }

    Path log(Service service) {
        return logs().resolve(service.fileName() + ".log");
    }

    /** The service's data, and the working directory of its process. */
    Path directory(Service service) {
        return services().resolve(service.fileName());
    }

    Path lock(Service service) {
        return directory(service).resolve("lock");
    }

    Path port(Service service) {
        return directory(service).resolve("port");
    }

    /** Means something only while the {@link ServiceLock} says that the service is ready. */
    Path pid(Service service) {
        return directory(service).resolve("pid");
    }

    /** Why the last start failed. */
    Path failure(Service service) {
        return directory(service).resolve("failure");
    }

    /** The ids of the service's processes that have run out of memory, one to a line. */
    Path outOfMemoryExits(Service service) {
        return directory(service).resolve("out-of-memory");
    }

    /** Emptied at each start. */
    Path temporary(Service service) {
        return directory(service).resolve("tmp");
    }
}
