/** What a commit is made of: staged files, their batch, the kind of write and the table that they go to. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.core.batch;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
