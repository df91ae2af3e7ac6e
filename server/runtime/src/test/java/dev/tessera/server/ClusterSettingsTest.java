package dev.tessera.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterSettingsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {roles: []}                                              | at least one of
            {roles: [query], stores: {default: {path: s}}}           | separate servers only with
            {roles: [dict], stores: {default: {path: s}}}            | needs the main server's catalog
            {catalog: "jdbc:mysql://db/tessera"}                     | jdbc:postgresql:
            {catalog: "jdbc:postgresql://db/tessera", roles: [query]} | needs the store that the others use
            {advertise: "http://one:7070"}                           | no scheme or port
            {lease_seconds: 0}                                       | from 3 to 3600
            """)
    void whatCannotWorkIsRefused(String text, String reason) {
        assertThatThrownBy(() -> settings(text, Map.of())).hasMessageContaining(reason);
    }

    @Test
    void secretsComeFromTheEnvironmentAndAreNotShown() throws IOException {
        String token = "a".repeat(24);
        ClusterSettings settings = settings(
                "catalog: jdbc:postgresql://db/tessera?password=first",
                Map.of("TESSERA_CATALOG_PASSWORD", "second", "TESSERA_ADMIN_TOKEN", token + "\n"));

        assertThat(List.of(settings.password(), settings.adminToken())).containsExactly("second", token);
        assertThat(settings.toString()).doesNotContain("first", "second", token);
        assertThatThrownBy(() -> settings("{}", Map.of("TESSERA_ADMIN_TOKEN", "short")))
                .hasMessageContaining("24 or more");
    }

    private ClusterSettings settings(String text, Map<String, String> environment) throws IOException {
        return ClusterSettings.of(
                ServerConfig.read(Files.writeString(folder.resolve("server.yaml"), text)), environment);
    }
}
