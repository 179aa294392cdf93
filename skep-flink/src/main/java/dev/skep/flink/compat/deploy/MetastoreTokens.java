package dev.skep.flink.compat.deploy;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.DelegationToken;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.security.token.DelegationTokenProvider;
import org.apache.flink.runtime.hadoop.HadoopDependency;
import org.apache.flink.runtime.security.token.hadoop.HadoopDelegationTokenConverter;
import org.apache.flink.runtime.security.token.hadoop.HadoopDelegationTokenReceiver;
import org.apache.flink.runtime.security.token.hadoop.KerberosLoginProvider;
import org.apache.flink.runtime.util.HadoopUtils;

/** Fetches the metastore's token in a JobManager. Flink hands it to the TaskManagers, and asks again before it expires. */
public final class MetastoreTokens implements DelegationTokenProvider {
    private static final String SERVICE = "skep";

    private Configuration flink = new Configuration();
    private HiveSettings hive = HiveSettings.empty();

    /** Adds the token to the process's user. */
    public static final class Receiver extends HadoopDelegationTokenReceiver {
        @Override
        public String serviceName() {
            return SERVICE;
        }
    }

    @Override
    public String serviceName() {
        return SERVICE;
    }

    @Override
    public void init(Configuration configuration) {
        flink = configuration;
        if (!HadoopDependency.isHadoopCommonOnClasspath(getClass().getClassLoader())) {
            return;
        }
        Map<String, String> values = new HashMap<>();
        HadoopUtils.getHadoopConfiguration(flink).forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        String directory = flink.getString(serviceConfigPrefix() + ".hive-conf-dir", "");
        hive = directory.isEmpty() ? new HiveSettings(values) : new HiveSettings(values).withHiveConfDir(directory);
    }

    @Override
    public boolean delegationTokensRequired() throws Exception {
        return hive.isMetastoreOn("sasl.enabled") && new KerberosLoginProvider(flink).isLoginPossible(false);
    }

    @Override
    public ObtainedDelegationTokens obtainDelegationTokens() throws Exception {
        DelegationToken token = new KerberosLoginProvider(flink)
                .doLoginAndReturnUGI()
                .doAs((PrivilegedExceptionAction<DelegationToken>) () -> DelegationToken.fetch(hive));
        return new ObtainedDelegationTokens(
                HadoopDelegationTokenConverter.serialize(token.credentials()), Optional.of(token.expiryEpochMillis()));
    }
}
