/** The transactional table in which Skep records each sink's last commit to another table. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.core.ledger;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
