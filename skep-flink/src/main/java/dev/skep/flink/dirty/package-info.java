/** Holds one function, whose qualified name is part of the operator ids in savepoints. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.dirty;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
