<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.initwatch</groupId>
    <artifactId>initwatch-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>initwatch-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <description>Watches a build's test JVMs, and fails the build on a deadlock or a hazard.</description>

  <prerequisites>
    <maven>3.6.3</maven>
  </prerequisites>

  <properties>
    <maven-api.version>3.9.16</maven-api.version>
    <plugin-tools.version>3.16.0</plugin-tools.version>
  </properties>

  <dependencies>
    <!-- Only its file is used: as the tests' agent, and for its command line. -->
    <dependency>
      <groupId>org.initwatch</groupId>
      <artifactId>initwatch-agent</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>${maven-api.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>${plugin-tools.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>${plugin-tools.version}</version>
        <configuration>
          <goalPrefix>initwatch</goalPrefix>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
