<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <!-- What goes wrong in the libraries reaches users as a job's or a stream's error, so they are quiet unless asked. -->
  <logger name="dev.tessera" level="${TESSERA_LOG:-INFO}"/>
  <logger name="org.apache.hadoop" level="${TESSERA_LIBRARY_LOG:-OFF}"/>
  <logger name="io.javalin" level="${TESSERA_LIBRARY_LOG:-OFF}"/>
  <root level="${TESSERA_LIBRARY_LOG:-ERROR}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
