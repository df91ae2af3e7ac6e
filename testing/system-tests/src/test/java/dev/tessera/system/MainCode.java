package dev.tessera.system;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The main code of every module but the soak, which is neither shipped nor built before these tests. The classes are
 * read from the modules' folders, since the libraries of the programs cannot share one class path.
 *
 * @param sources the name of each source file as a class's, such as {@code dev.tessera.core.package-info}
 * @param classes also the generated ones, which have no file among the sources
 */
record MainCode(Set<String> sources, JavaClasses classes) {
    private static final String SOURCES = "src/main/java";

    static MainCode in(Path root) throws IOException {
        List<Path> modules;
        try (Stream<Path> folders = Files.walk(root, 2)) {
            modules = folders.filter(folder -> Files.isDirectory(folder.resolve(SOURCES)))
                    .filter(folder -> !folder.endsWith("testing/soak"))
                    .toList();
        }
        Set<String> sources = new TreeSet<>();
        for (Path module : modules) {
            try (Stream<Path> files = Files.walk(module.resolve(SOURCES))) {
                files.map(file -> module.resolve(SOURCES).relativize(file).toString())
                        .filter(file -> file.endsWith(".java"))
                        .forEach(file -> sources.add(file.replace(".java", "").replace('/', '.')));
            }
        }
        JavaClasses compiled = ArchConfiguration.withThreadLocalScope(configuration -> {
            // The rules need only the names of the libraries' classes.
            configuration.setResolveMissingDependenciesFromClassPath(false);
            return new ClassFileImporter()
                    .importPaths(modules.stream()
                            .map(module -> module.resolve("target/classes"))
                            .toList());
        });
        return new MainCode(sources, compiled);
    }

    /** Named as in {@link #sources}. */
    static String fileOf(JavaClass type) {
        String file = type.getSourceCodeLocation().getSourceFileName();
        return type.getPackageName() + "." + file.replace(".java", "");
    }
}
