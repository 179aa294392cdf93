<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.skep</groupId>
  <artifactId>skep-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Skep</name>
  <description>Streams into Hive's transactional tables with Flink, exactly once and in place.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>skep-servers</module>
    <module>skep-testing</module>
    <module>skep-core</module>
    <module>skep-hiveql</module>
    <module>skep-flink</module>
    <module>skep-hive-bridge</module>
    <module>skep-doris</module>
    <module>skep-ops</module>
    <module>skep-mysql-cdc</module>
    <module>skep-ingest</module>
    <module>skep-jobs</module>
    <module>skep-local</module>
    <module>skep-sql</module>
    <module>skep-server</module>
    <module>skep-cli</module>
    <module>skep-package</module>
    <module>skep-bench</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>

    <flink.version>2.2.0</flink.version>
    <hadoop.version>3.4.2</hadoop.version>
    <jackson.version>2.21.2</jackson.version>
    <!-- The annotations have no patch releases. -->
    <jackson.annotations.version>2.21</jackson.annotations.version>
    <log4j.version>2.24.3</log4j.version>
    <scala.version>2.12.20</scala.version>
    <slf4j.version>2.0.17</slf4j.version>

    <!-- JavaUtilDate: ORC's and JDBC's interfaces take those classes. -->
    <errorprone.options>-Xplugin:ErrorProne -XepExcludedPaths:.*/target/generated-sources/.* -Xep:JavaUtilDate:OFF</errorprone.options>
    <!-- Tests that are tagged long run only in .ci/long. -->
    <test.groups>!long</test.groups>
    <test.jvm.options>-Xmx2g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=160m -Djava.net.preferIPv4Stack=true --add-opens=java.base/java.net=ALL-UNNAMED</test.jvm.options>
  </properties>

  <!--
    Third-party versions are stated where they are used, not managed here: the modules that hold
    Hive's servers need the very versions that each Hive release was built with.
  -->
  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.apiguardian</groupId>
      <artifactId>apiguardian-api</artifactId>
      <version>1.1.2</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <!-- For the modules that put jars together. Libraries that hold a relocated Jackson, such as Flink, keep theirs. -->
        <plugin>
          <artifactId>maven-enforcer-plugin</artifactId>
          <version>3.5.0</version>
          <executions>
            <execution>
              <id>one-jackson</id>
              <goals>
                <goal>enforce</goal>
              </goals>
              <configuration>
                <rules>
                  <bannedDependencies>
                    <message>Skep ships one version of Jackson, which is jackson.version.</message>
                    <excludes>
                      <exclude>com.fasterxml.jackson.*</exclude>
                    </excludes>
                    <includes>
                      <include>com.fasterxml.jackson.*:*:[${jackson.version}]</include>
                      <include>com.fasterxml.jackson.core:jackson-annotations:[${jackson.annotations.version}]</include>
                    </includes>
                  </bannedDependencies>
                </rules>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <groups>${test.groups}</groups>
            <argLine>${test.jvm.options}</argLine>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <!-- A test spends much of its time waiting for a server, so three classes run at once. -->
            <properties>
              <configurationParameters>
                junit.jupiter.execution.parallel.enabled = true
                junit.jupiter.execution.parallel.mode.classes.default = concurrent
                junit.jupiter.execution.parallel.config.strategy = fixed
                junit.jupiter.execution.parallel.config.fixed.parallelism = 3
                junit.jupiter.execution.parallel.config.fixed.max-pool-size = 3
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <groups>${test.groups}</groups>
            <argLine>${test.jvm.options}</argLine>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <palantirJavaFormat>
                <version>2.89.0</version>
              </palantirJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- Formatting, lint and the null checker. -Dquick leaves them out. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <arg>-Xlint:all,-processing,-classfile,-path,-serial,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.13.2</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.skep</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- The integration tests of every module: the classes whose names end in IT. -->
    <profile>
      <id>recovery</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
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
    </profile>
    <!-- Trino reads what the tests write. JAVA25_HOME names the JDK that it runs on. -->
    <profile>
      <id>trino</id>
      <build>
        <pluginManagement>
          <plugins>
            <plugin>
              <artifactId>maven-failsafe-plugin</artifactId>
              <configuration>
                <systemPropertyVariables>
                  <skep.test.trino>true</skep.test.trino>
                </systemPropertyVariables>
              </configuration>
            </plugin>
          </plugins>
        </pluginManagement>
      </build>
    </profile>
  </profiles>
</project>
