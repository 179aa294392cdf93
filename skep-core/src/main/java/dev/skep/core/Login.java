package dev.skep.core;

import java.io.IOException;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Has Hadoop log this process in to Kerberos, where Flink has not. That leaves Skep's commands and the embedded Flink.
 * A process has one identity.
 */
public final class Login {
    public static final String PRINCIPAL = "skep.kerberos.principal";
    public static final String KEYTAB = "skep.kerberos.keytab";

    private static final String METHOD = "hadoop.security.authentication";

    /** Whom a keytab has logged in here. */
    private static @Nullable String principal;

    private Login() {}

    public static boolean isNeeded(HiveSettings settings) {
        return "kerberos"
                        .equalsIgnoreCase(
                                settings.values().getOrDefault(METHOD, "").strip())
                || settings.isMetastoreOn("sasl.enabled");
    }

    /** Also renews a keytab's ticket that is near its end. */
    public static void ensure(HiveSettings settings) {
        if (isNeeded(settings)) {
            logIn(settings);
        }
    }

    private static synchronized void logIn(HiveSettings settings) {
        Optional<String> keytab = settings.get(KEYTAB);
        Optional<String> wanted = settings.get(PRINCIPAL).filter(name -> keytab.isPresent());
        try {
            if (UserGroupInformation.isSecurityEnabled()
                    && hasCredentials()
                    && (wanted.isEmpty() || principal != null)) {
                if (wanted.isPresent() && !wanted.get().equals(principal)) {
                    throw new SkepException(
                                    ErrorCode.LOGIN_FAILED,
                                    "cannot act as %s in a process that has logged in as %s"
                                            .formatted(wanted.get(), principal))
                            .withAdvice("Give each principal its own --home, or run 'skep down' first.");
                }
                UserGroupInformation.getLoginUser().checkTGTAndReloginFromKeytab();
                return;
            }
            Configuration secure = settings.hadoop();
            secure.set(METHOD, "kerberos");
            UserGroupInformation.setConfiguration(secure);
            if (wanted.isPresent()) {
                UserGroupInformation.loginUserFromKeytab(wanted.get(), keytab.orElseThrow());
                principal = wanted.get();
            } else {
                UserGroupInformation.loginUserFromSubject(null);
            }
            if (!hasCredentials()) {
                throw new SkepException(
                                ErrorCode.LOGIN_FAILED, "this Hive needs Kerberos, and there is no valid ticket")
                        .withAdvice(
                                "Run kinit, or give a principal and a keytab under 'kerberos' in skep.yaml.",
                                "On a cluster, give Flink its own login, or a delegation token for the metastore.");
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new SkepException(
                            ErrorCode.LOGIN_FAILED,
                            e,
                            "cannot log in to Kerberos"
                                    + wanted.map(name ->
                                                    " as %s with the keytab %s".formatted(name, keytab.orElseThrow()))
                                            .orElse(""),
                            ExceptionUtils.getRootCauseMessage(e).strip())
                    .withAdvice(
                            "Check that 'klist -k' shows this principal in the keytab, that its key is current, and that krb5.conf names its realm.");
        }
    }

    private static boolean hasCredentials() throws IOException {
        UserGroupInformation user = UserGroupInformation.getCurrentUser();
        return user.hasKerberosCredentials() || !user.getTokens().isEmpty();
    }

    /** After a server has turned the ticket down: the cache may hold a newer one. */
    public static void lookAtTicketCacheAgain() throws IOException {
        UserGroupInformation user = UserGroupInformation.getLoginUser();
        if (user.hasKerberosCredentials() && !user.isFromKeytab()) {
            user.reloginFromTicketCache();
        }
    }
}
