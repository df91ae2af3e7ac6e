<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tessera</groupId>
    <artifactId>tessera</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>pgwire</artifactId>
  <description>PostgreSQL's wire protocol, and the interpreter of its system catalog.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tessera</groupId>
      <artifactId>service</artifactId>
    </dependency>
  </dependencies>
</project>
