package dev.tessera.jobs.command;

import dev.tessera.jobs.FlinkJob;
import java.io.IOException;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Puts a job from the server into the environment of the Flink that runs this program. */
final class Environments {
    private Environments() {}

    static StreamExecutionEnvironment holding(String encodedJob) throws IOException, ClassNotFoundException {
        return FlinkJob.decode(encodedJob).in(Environments::withoutThisJar);
    }

    /** Flink would ship both the libraries that it has unpacked and this jar, which holds them again. Tasks need only those. */
    private static StreamExecutionEnvironment withoutThisJar(Configuration settings) {
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment(settings);
        String thisJar = Environments.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
        List<String> libraries =
                environment.getConfiguration().getOptional(PipelineOptions.JARS).orElse(List.of()).stream()
                        .filter(jar -> !jar.equals(thisJar))
                        .toList();
        environment.configure(new Configuration().set(PipelineOptions.JARS, libraries));
        return environment;
    }
}
