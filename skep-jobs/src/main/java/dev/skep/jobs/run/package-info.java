/** Running a script's steps, and remembering how far they got. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.jobs.run;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
