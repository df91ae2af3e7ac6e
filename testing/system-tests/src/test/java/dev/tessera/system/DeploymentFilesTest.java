package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.io.MoreFiles;
import dev.tessera.server.ServerConfig;
import dev.tessera.server.ServerSettings;
import dev.tessera.service.cluster.Roles;
import dev.tessera.testing.Certificates;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What can be known of the container files without an engine. */
class DeploymentFilesTest {
    private static final String TLS_FOLDER = "/etc/tessera-tls";
    private static final Path KUBERNETES = Path.of("../../deploy/kubernetes");
    private static final Map<String, Class<? extends HasMetadata>> KINDS = Stream.of(
                    ConfigMap.class,
                    PersistentVolumeClaim.class,
                    Service.class,
                    Deployment.class,
                    StatefulSet.class,
                    PodDisruptionBudget.class)
            .collect(Collectors.toMap(Class::getSimpleName, kind -> kind));

    /** Kubernetes' model would keep an unknown key aside; this refuses it. */
    private final ObjectMapper yaml = new YAMLMapper().setAnnotationIntrospector(new JacksonAnnotationIntrospector() {
        @Override
        public Boolean hasAnySetter(Annotated member) {
            return false;
        }
    });

    @TempDir
    Path folder;

    @Test
    void theServerAcceptsEveryConfigurationAndHasTls() throws Exception {
        Certificates.write(folder, "tls");
        List<Path> files = new ArrayList<>(MoreFiles.listFiles(Path.of("../../deploy/docker/config")));
        for (ConfigMap map : manifests(ConfigMap.class)) {
            files.add(Files.writeString(
                    folder.resolve(map.getMetadata().getName()), map.getData().get("server.yaml")));
        }
        Set<Roles> roles = new HashSet<>();
        for (Path file : files) {
            Path local = Files.writeString(
                    folder.resolve("local.yaml"), Files.readString(file).replace(TLS_FOLDER, folder.toString()));
            ServerSettings settings = ServerConfig.read(local).settings(folder, 0, 0);
            assertThat(settings.ports().tls()).as("the TLS of %s", file).isNotNull();
            roles.add(settings.roles());
        }
        assertThat(files).hasSize(7);
        assertThat(roles).as("each role alone, and all together").hasSize(4);
    }

    @Test
    void manifestsFitKubernetesModelAndEachOther() throws IOException {
        List<String> configMaps = manifests(ConfigMap.class).stream()
                .map(map -> map.getMetadata().getName())
                .toList();
        assertThat(manifests(Deployment.class)).hasSize(3).allSatisfy(deployment -> {
            var pod = deployment.getSpec().getTemplate();
            assertThat(pod.getMetadata().getLabels())
                    .isEqualTo(deployment.getSpec().getSelector().getMatchLabels());
            assertThat(configMaps)
                    .contains(pod.getSpec().getVolumes().get(0).getConfigMap().getName());
            assertThat(pod.getSpec().getSecurityContext().getRunAsNonRoot()).isTrue();
            assertThat(pod.getSpec()
                            .getContainers()
                            .get(0)
                            .getReadinessProbe()
                            .getHttpGet()
                            .getPath())
                    .isEqualTo("/readyz");
            var server = pod.getSpec().getContainers().get(0);
            assertThat(List.of(server.getStartupProbe(), server.getLivenessProbe(), server.getReadinessProbe()))
                    .allMatch(probe -> "HTTPS".equals(probe.getHttpGet().getScheme()));
            assertThat(server.getVolumeMounts())
                    .anyMatch(mount -> mount.getMountPath().equals(TLS_FOLDER));
        });
    }

    @Test
    void aMisspeltKeyWouldBeSeen() {
        assertThatThrownBy(() -> yaml.readValue("spec: {template: {spec: {container: []}}}", Deployment.class))
                .hasMessageContaining("\"container\"");
    }

    /** Reads all that the kustomization lists, and returns those of one kind. */
    private <T> List<T> manifests(Class<T> kind) throws IOException {
        List<HasMetadata> all = new ArrayList<>();
        for (JsonNode file :
                yaml.readTree(KUBERNETES.resolve("kustomization.yaml").toFile()).path("resources")) {
            for (JsonNode document : yaml.readerFor(JsonNode.class)
                    .<JsonNode>readValues(KUBERNETES.resolve(file.asText()).toFile())
                    .readAll()) {
                Class<? extends HasMetadata> type =
                        KINDS.get(document.path("kind").asText());
                assertThat(document.path("apiVersion").asText()).isEqualTo(HasMetadata.getApiVersion(type));
                all.add(yaml.treeToValue(document, type));
            }
        }
        return all.stream().filter(kind::isInstance).map(kind::cast).toList();
    }
}
