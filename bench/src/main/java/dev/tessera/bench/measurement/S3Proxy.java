package dev.tessera.bench.measurement;

import dev.tessera.sandbox.Loopback;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import dev.tessera.store.hadoop.HadoopSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** An S3 server on loopback, in a process of its own. It checks each request's signature, and keeps objects in memory. */
public final class S3Proxy implements AutoCloseable {
    public static final String BUCKET = "lake";

    private static final String ACCESS_KEY = "tester";
    private static final String SECRET_KEY = "hush-hush";

    private final String endpoint = "http://" + Loopback.address(Loopback.freePort(0));
    private final ChildProcess process;

    /** Returns once it answers, with one empty bucket. */
    public S3Proxy(Path folder) throws IOException, InterruptedException {
        Path settings = Files.writeString(
                folder.resolve("s3proxy.properties"), """
                s3proxy.endpoint=%s
                s3proxy.authorization=aws-v2-or-v4
                s3proxy.identity=%s
                s3proxy.credential=%s
                s3proxy.ignore-unknown-headers=true
                jclouds.provider=transient
                jclouds.identity=unused
                jclouds.credential=unused
                """.formatted(endpoint, ACCESS_KEY, SECRET_KEY));
        Path jar = Launcher.current().script().resolveSibling("../bench/target/s3proxy.jar");
        process = Launcher.java()
                .start(
                        folder.resolve("s3proxy.log"),
                        Map.of(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-jar",
                        jar.toString(),
                        "--properties",
                        settings.toString());
        process.awaitOutput(Pattern.compile("Started .*Server@"));
        try (S3Client client = S3Client.builder()
                .endpointOverride(URI.create(endpoint))
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
                .build()) {
            client.createBucket(request -> request.bucket(BUCKET));
        }
    }

    public HadoopSettings.Bucket bucket() {
        return new HadoopSettings.Bucket(endpoint, null, ACCESS_KEY, SECRET_KEY);
    }

    /** The line of a server's configuration that names the bucket. */
    public String config() {
        return "s3: {%s: {endpoint: '%s', access_key: %s, secret_key: %s}}"
                .formatted(BUCKET, endpoint, ACCESS_KEY, SECRET_KEY);
    }

    @Override
    public void close() {
        process.kill();
    }
}
