<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tessera</groupId>
    <artifactId>tessera</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>deploy</artifactId>
  <packaging>pom</packaging>
  <description>The distribution, the sandbox servers and the demo.</description>

  <modules>
    <module>sandbox</module>
    <module>sandbox-kafka</module>
    <module>sandbox-metastore</module>
    <module>sandbox-hbase</module>
    <module>sandbox-flink</module>
    <module>flink-libraries</module>
    <module>demo</module>
    <module>distribution</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm.options} -Dlogback.configurationFile=sandbox-logback.xml</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
