<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.initwatch</groupId>
    <artifactId>initwatch-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>initwatch-it-tests</artifactId>
  <description>Real processes under the built product.</description>

  <properties>
    <excludedGroups>torch</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.initwatch</groupId>
      <artifactId>initwatch-dist</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.initwatch</groupId>
      <artifactId>initwatch-junit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <initwatch.checkout>${project.basedir}/..</initwatch.checkout>
            <initwatch.version>${project.version}</initwatch.version>
            <initwatch.repository>${settings.localRepository}</initwatch.repository>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds real PyTorch from conda-forge; needs micromamba and about 3 GiB. -->
    <profile>
      <id>torch</id>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
  </profiles>
</project>
