<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.initwatch</groupId>
    <artifactId>initwatch-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>initwatch-dist</artifactId>
  <packaging>pom</packaging>
  <description>Lays the built parts out as an installation.</description>

  <dependencies>
    <dependency>
      <groupId>org.initwatch</groupId>
      <artifactId>initwatch-native-shim</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>org.initwatch</groupId>
      <artifactId>initwatch-analyzer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.initwatch</groupId>
      <artifactId>initwatch-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>assemble</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.basedir}/assemble</executable>
              <environmentVariables>
                <JAVA_HOME>${java.home}</JAVA_HOME>
              </environmentVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
