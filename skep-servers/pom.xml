<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.skep</groupId>
    <artifactId>skep-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>skep-servers</artifactId>
  <packaging>pom</packaging>
  <description>Each module below writes the class path of one server process to its target/server.</description>

  <!--
    Depend on these modules with type pom and with every transitive dependency excluded. That
    orders the build, and keeps the server's jars off the dependent's class path.
  -->
  <modules>
    <module>derby-locking</module>
    <module>separate-queries</module>
    <module>kafka</module>
    <module>metastore</module>
    <module>test-hive-3.1</module>
    <module>hive-4.0</module>
  </modules>

  <properties>
    <server.directory>${project.build.directory}/server</server.directory>
    <!-- The Hadoop that Hive's servers run on, older than the client that Skep uses. -->
    <hadoop.version>3.3.6</hadoop.version>
    <derby.version>10.14.2.0</derby.version>
    <!-- No jar holds the metastore's schema script. A module that needs it names the archive. -->
    <schema.archive>none</schema.archive>
    <schema.phase>none</schema.phase>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <includeTypes>jar</includeTypes>
              <outputEncoding>UTF-8</outputEncoding>
              <outputFile>${server.directory}/classpath</outputFile>
            </configuration>
          </execution>
          <execution>
            <id>schema</id>
            <phase>${schema.phase}</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.hive</groupId>
                  <artifactId>hive-standalone-metastore</artifactId>
                  <version>${hive.version}</version>
                  <classifier>${schema.archive}</classifier>
                  <type>tar.gz</type>
                  <includes>**/hive-schema-${schema.version}.derby.sql</includes>
                  <outputDirectory>${server.directory}</outputDirectory>
                  <fileMappers>
                    <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.MergeFileMapper">
                      <targetName>schema.sql</targetName>
                    </fileMapper>
                  </fileMappers>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>recovery</id>
      <modules>
        <module>test-hive-2.3</module>
      </modules>
    </profile>
    <profile>
      <id>trino</id>
      <modules>
        <module>test-trino</module>
      </modules>
    </profile>
    <!-- For the benchmarks, and for making the fixture of the stock connector's tables anew. -->
    <profile>
      <id>peers</id>
      <modules>
        <module>peers</module>
        <module>stock-connector</module>
      </modules>
    </profile>
  </profiles>
</project>
