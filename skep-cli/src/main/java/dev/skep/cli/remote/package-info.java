/** Runs a command in the home's server, with the input, output and Ctrl-C of the process that it was given to. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.cli.remote;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
