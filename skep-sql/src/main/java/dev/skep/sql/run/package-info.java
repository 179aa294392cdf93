/** Runs a script's steps in order, and resumes them. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.run;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
