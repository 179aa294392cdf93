/** Answers SHOW and DESCRIBE with the columns and rows that HiveServer2 4.0 gives, which tools parse. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.layout;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
