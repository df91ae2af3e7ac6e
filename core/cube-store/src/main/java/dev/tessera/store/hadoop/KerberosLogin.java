package dev.tessera.store.hadoop;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import org.apache.hadoop.security.UserGroupInformation;

/** The process's login. Hadoop keeps it in statics, where its own reconnects and embedded Flink tasks find it. */
public final class KerberosLogin {
    private KerberosLogin() {}

    /** Logs in from the keytab, unless that has been done. */
    public static void ensure(HadoopSettings settings) {
        HadoopSettings.Kerberos kerberos = requireNonNull(settings.kerberos());
        String keytab = kerberos.keytab();
        synchronized (KerberosLogin.class) {
            try {
                if (keytab == null) {
                    requireFlinksLogin();
                } else if (!loggedInAs(kerberos.principal())) {
                    if (kerberos.krb5Conf() != null) {
                        System.setProperty("java.security.krb5.conf", kerberos.krb5Conf());
                    }
                    UserGroupInformation.setConfiguration(ClientConfiguration.of(settings));
                    UserGroupInformation.loginUserFromKeytab(kerberos.principal(), keytab);
                }
            } catch (IOException | IllegalArgumentException e) {
                throw failure(kerberos.principal(), e);
            }
        }
    }

    /** Gets a new ticket if most of the present one's life has passed. Costs next to nothing otherwise. */
    static void renew(UserGroupInformation login) {
        try {
            login.checkTGTAndReloginFromKeytab();
        } catch (IOException e) {
            throw failure(login.getUserName(), e);
        }
    }

    private static boolean loggedInAs(String principal) throws IOException {
        return UserGroupInformation.isInitialized()
                && UserGroupInformation.isLoginKeytabBased()
                && UserGroupInformation.getLoginUser().getUserName().equals(principal);
    }

    private static void requireFlinksLogin() throws IOException {
        UserGroupInformation user = UserGroupInformation.getLoginUser();
        if (!UserGroupInformation.isSecurityEnabled()
                || (!user.hasKerberosCredentials() && user.getTokens().isEmpty())) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE,
                    "The Flink cluster has no Kerberos login; put Hadoop on its class path and set security.kerberos.login.keytab and .principal");
        }
    }

    private static TesseraException failure(String principal, Exception cause) {
        return new TesseraException(
                ErrorCode.UNAVAILABLE, "Kerberos did not log in " + principal + ": " + HadoopErrors.of(cause), cause);
    }
}
