package dev.tessera.coordinator.project;

import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The Kafka client settings that a project's own users may give. Others load classes, read files, call URLs or sign in
 * as the server, and each Kafka release adds some; so this lists what is known to be harmless.
 */
final class KafkaProperties {
    private static final String PROTOCOL = "security.protocol";
    private static final String MECHANISM = "sasl.mechanism";
    private static final String LOGIN = "sasl.jaas.config";
    private static final String ANY = "(?s).*";

    /** By key, the values that it may have. */
    private static final Map<String, String> HARMLESS = Map.ofEntries(
            Map.entry("client.id", ANY),
            Map.entry("client.rack", ANY),
            Map.entry("isolation.level", ANY),
            Map.entry(PROTOCOL, "PLAINTEXT|SSL|SASL_PLAINTEXT|SASL_SSL"),
            Map.entry(MECHANISM, "PLAIN|SCRAM-SHA-256|SCRAM-SHA-512"),
            Map.entry(
                    LOGIN,
                    "org\\.apache\\.kafka\\.common\\.security\\.(plain\\.Plain|scram\\.Scram)LoginModule\\s+required"
                            + "(\\s+(username|password)=(\"[^\"\\\\\\r\\n]*\"|'[^'\\\\\\r\\n]*')){2}\\s*;\\s*"),
            Map.entry("ssl.endpoint.identification.algorithm", ANY),
            Map.entry("ssl.truststore.type", "PEM"),
            Map.entry("ssl.truststore.certificates", ANY),
            Map.entry("ssl.keystore.type", "PEM"),
            Map.entry("ssl.keystore.certificate.chain", ANY),
            Map.entry("ssl.keystore.key", ANY),
            Map.entry("ssl.key.password", ANY));

    private KafkaProperties() {}

    /** No message quotes a value, which may be a secret. */
    static void check(Map<String, String> properties) {
        properties.forEach((key, value) -> {
            String values = HARMLESS.get(key);
            if (values == null) {
                throw AllowedSources.forbidden("Only the server's admin can set the Kafka property " + key
                        + "; others may set " + String.join(", ", new TreeSet<>(HARMLESS.keySet())));
            }
            if (value.contains("${")) {
                throw AllowedSources.forbidden("Only the server's admin can read its environment, as " + key + " does");
            }
            if (!Pattern.matches(values, value)) {
                throw AllowedSources.forbidden("Only the server's admin can give " + key + " this value; others may use"
                        + " PEM text, and PLAIN or SCRAM with a quoted username and password");
            }
        });
        // Kafka would fall back on the server's own Kerberos or JAAS login.
        if (properties.getOrDefault(PROTOCOL, "").startsWith("SASL")
                && !(properties.containsKey(MECHANISM) && properties.containsKey(LOGIN))) {
            throw AllowedSources.forbidden("SASL needs both " + MECHANISM + " and " + LOGIN);
        }
    }
}
