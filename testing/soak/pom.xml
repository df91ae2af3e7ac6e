<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tessera</groupId>
    <artifactId>tessera</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>soak</artifactId>
  <description>Streams events through random faults, and checks every answer. Never shipped.</description>

  <properties>
    <program.main>dev.tessera.soak.SoakCommand</program.main>
    <dist.directory>${project.build.directory}/dist</dist.directory>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>sandbox</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>test-kit</artifactId>
      <scope>compile</scope>
    </dependency>
    <!-- Built first, since bin/tessera runs it. -->
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>distribution</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm.options} -Dlogback.configurationFile=sandbox-logback.xml</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <tessera.launcher>${maven.multiModuleProjectDirectory}/bin/tessera</tessera.launcher>
            <logback.configurationFile>sandbox-logback.xml</logback.configurationFile>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
