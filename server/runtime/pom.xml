<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tessera</groupId>
    <artifactId>tessera</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>server</artifactId>
  <description>The server as a program: its configuration, its wiring and its JVM options.</description>

  <properties>
    <program.main>dev.tessera.server.command.ServeCommand</program.main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>http</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>pgwire</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>test-kit</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
