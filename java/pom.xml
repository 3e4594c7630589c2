<?xml version="1.0" encoding="UTF-8"?>
<!-- Describes the jar, which CMake builds, to the Maven and Gradle projects that use it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cutwater</groupId>
  <artifactId>cutwater</artifactId>
  <version>@PROJECT_VERSION@</version>
  <name>cutwater</name>
  <description>@PROJECT_DESCRIPTION@</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>
  <properties>
    <maven.compiler.release>22</maven.compiler.release>
  </properties>
</project>
