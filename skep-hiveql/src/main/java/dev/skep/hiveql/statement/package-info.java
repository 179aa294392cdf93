/** The kinds of statement that a script holds, in either dialect. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.hiveql.statement;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
