<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tessera</groupId>
    <artifactId>tessera</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>batch-cube</artifactId>
  <description>The Flink build job.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>ingest</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>test-kit</artifactId>
    </dependency>
  </dependencies>
</project>
