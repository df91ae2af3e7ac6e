package dev.tessera.ingest.hive;

import dev.tessera.store.hadoop.HadoopClient;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosName;
import org.apache.hadoop.security.token.Token;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;

/**
 * Signs in to a kerberized metastore over SASL. The metastore takes no word for a proxy user: the server signs in as
 * itself, asks for a delegation token in that user's name, and signs in again with the token.
 */
final class MetastoreLogin {
    /** The server chooses the protection, and must prove who it is. */
    private static final Map<String, String> SASL =
            Map.of(Sasl.QOP, "auth-conf,auth-int,auth", Sasl.SERVER_AUTH, "true");

    private final HadoopClient hadoop;
    private final String host;

    MetastoreLogin(HadoopClient hadoop, String host) {
        this.hadoop = hadoop;
        this.host = host;
    }

    /** False for a cluster whose site files or settings say that its metastore is open to all. */
    boolean isWanted() {
        return hadoop.configuration().getBoolean("hive.metastore.sasl.enabled", true);
    }

    String userName() throws IOException {
        return UserGroupInformation.getLoginUser().getShortUserName();
    }

    TTransport withTicket(TTransport socket) throws IOException {
        KerberosName service = new KerberosName(
                SecurityUtil.getServerPrincipal(hadoop.configuration().get("hive.metastore.kerberos.principal"), host));
        return hadoop.callAsLogin(() -> {
            try {
                return opened(new TSaslClientTransport(
                        "GSSAPI", null, service.getServiceName(), service.getHostName(), SASL, null, socket));
            } catch (TTransportException e) {
                throw new IOException(e);
            }
        });
    }

    /** The token is as the metastore encoded it. */
    static TTransport withToken(TTransport socket, String encoded) throws IOException, TTransportException {
        Token<?> token = new Token<>();
        token.decodeFromUrlString(encoded);
        Base64.Encoder base64 = Base64.getEncoder();
        return opened(new TSaslClientTransport(
                "DIGEST-MD5",
                null,
                null,
                "default",
                SASL,
                callbacks -> {
                    for (Callback callback : callbacks) {
                        if (callback instanceof NameCallback name) {
                            name.setName(base64.encodeToString(token.getIdentifier()));
                        } else if (callback instanceof PasswordCallback password) {
                            password.setPassword(
                                    base64.encodeToString(token.getPassword()).toCharArray());
                        } else if (callback instanceof RealmCallback realm) {
                            realm.setText(realm.getDefaultText());
                        }
                    }
                },
                socket));
    }

    private static TTransport opened(TTransport transport) throws TTransportException {
        transport.open();
        return transport;
    }
}
