package dev.tessera.system.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Lets a class named {@code *IT} take fixtures as parameters. {@link Kafka}, {@link Hive} and {@link InProcessServer}
 * start on first use and are shared within a JVM, so each test needs names of its own for topics, tables and cubes.
 * {@link Oracle} and {@link LaunchedServer} belong to one test.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Fixtures.class)
public @interface SystemTest {}
