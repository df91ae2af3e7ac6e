package dev.tessera.cli.command;

import picocli.CommandLine.Command;

/** Entries in the help for the commands that the launcher runs in other JVMs, each with its own class path. */
final class OtherPrograms {
    private OtherPrograms() {}

    @Command(name = "demo", description = "Run a server with sample history in Hive and live traffic in Kafka.")
    static final class Demo {}

    @Command(name = "serve", description = "Run the server.")
    static final class Serve {}

    @Command(
            name = "prepare",
            description = "Archive Java classes for this installation and JDK, which halves start-up time.")
    static final class Prepare {}

    @Command(name = "produce", description = "Send the lines of a file to a Kafka topic.")
    static final class Produce {}

    @Command(
            name = "sandbox",
            description = "Run Kafka, Flink, HBase, HDFS or a Hive Metastore on loopback, for trials and tests.",
            subcommands = {Kafka.class, Flink.class, HBase.class, Hdfs.class, Metastore.class, AddTable.class})
    static final class Sandbox {}

    @Command(name = "kafka", description = "Run a Kafka broker.")
    static final class Kafka {}

    @Command(name = "flink", description = "Run a standalone Flink cluster.")
    static final class Flink {}

    @Command(name = "hbase", description = "Run HBase and its ZooKeeper.")
    static final class HBase {}

    @Command(name = "hdfs", description = "Run HDFS.")
    static final class Hdfs {}

    @Command(name = "metastore", description = "Run a Hive Metastore.")
    static final class Metastore {}

    @Command(name = "add-table", description = "Register a folder of Parquet or ORC files as a Hive table.")
    static final class AddTable {}
}
