package org.initwatch.maven;

import java.io.IOException;
import java.util.List;
import java.util.Properties;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/** Gives the agent to the JVMs that Surefire and Failsafe start. */
@Mojo(name = "prepare-agent", defaultPhase = LifecyclePhase.INITIALIZE, threadSafe = true)
public final class PrepareAgentMojo extends InitwatchMojo {
  /** The property to which the agent's argument is added, for other plugins that start a JVM. */
  @Parameter(defaultValue = "argLine")
  private String propertyName = "argLine";

  /** Further options of the agent, such as {@code stall-after=5m}. */
  @Parameter(property = "initwatch.options")
  private List<String> options = List.of();

  @Override
  void run() throws IOException, MojoExecutionException {
    AgentArgument argument = AgentArgument.of(agent(), output().logFolder(), options);
    output().begin(buildStart());
    Properties properties = project.getProperties();
    properties.setProperty(propertyName, argument.addedTo(properties.getProperty(propertyName)));
    getLog().info(propertyName + " set to " + properties.getProperty(propertyName));
    TestForks.giveAgent(session, project, new TestForks.Watch(argument, output()));
  }

  // A POM may name the property, and the JVM would get that name as an argument.
  @Override
  void skipped() {
    project.getProperties().putIfAbsent(propertyName, "");
  }
}
