package dev.tessera.cli;

import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Gives a command, and all below it, {@code --help}. */
public final class HelpOption {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean requested;
}
