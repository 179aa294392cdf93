/** Where the files of runs are kept, and the locks on them: in a home, or in storage that machines share. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.jobs.store;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
