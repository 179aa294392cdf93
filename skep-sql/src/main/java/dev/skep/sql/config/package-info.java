/** A project's skep.yaml, and the environments in it. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.config;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
