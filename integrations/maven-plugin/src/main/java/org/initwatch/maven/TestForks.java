package org.initwatch.maven;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.jspecify.annotations.Nullable;

/**
 * Adds the agent to an {@code argLine} that does not come from the project's property: one that is
 * written out in the POM, or given on the command line. It listens to the build, because Maven has
 * settled each goal's configuration before the first goal runs.
 */
final class TestForks implements InvocationHandler {
  private static final String ARG_LINE = "argLine";
  private static final Set<String> TEST_GOALS =
      Set.of("maven-surefire-plugin:test", "maven-failsafe-plugin:integration-test");

  private final Map<String, AgentArgument> byProject = new ConcurrentHashMap<>();
  private final @Nullable ExecutionListener next;

  private TestForks(@Nullable ExecutionListener next) {
    this.next = next;
  }

  static void giveAgent(MavenSession session, MavenProject project, AgentArgument argument) {
    MavenExecutionRequest request = session.getRequest();
    // The modules of a parallel build share the request, but perhaps not this class.
    synchronized (request) {
      ExecutionListener current = request.getExecutionListener();
      if (current != null
          && Proxy.isProxyClass(current.getClass())
          && Proxy.getInvocationHandler(current) instanceof TestForks forks) {
        forks.byProject.put(project.getId(), argument);
        return;
      }
      TestForks forks = new TestForks(current);
      forks.byProject.put(project.getId(), argument);
      request.setExecutionListener(
          (ExecutionListener)
              Proxy.newProxyInstance(
                  ExecutionListener.class.getClassLoader(),
                  new Class<?>[] {ExecutionListener.class},
                  forks));
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("mojoStarted")) {
      beforeGoal((ExecutionEvent) arguments[0]);
    }
    try {
      return next == null ? null : method.invoke(next, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() == null ? e : e.getCause();
    }
  }

  private void beforeGoal(ExecutionEvent event) throws ExpressionEvaluationException {
    MojoExecution goal = event.getMojoExecution();
    AgentArgument argument = byProject.get(event.getProject().getId());
    if (argument == null || !TEST_GOALS.contains(goal.getArtifactId() + ":" + goal.getGoal())) {
      return;
    }
    Xpp3Dom configuration = new Xpp3Dom(goal.getConfiguration());
    Xpp3Dom setting = configuration.getChild(ARG_LINE);
    if (setting == null) {
      return;
    }
    // Surefire fills in @{argLine} later; given twice, the agent runs once.
    Object line =
        new PluginParameterExpressionEvaluator(event.getSession(), goal)
            .evaluate(setting.getValue());
    String written = line == null ? "" : setting.getValue();
    if (line == null || !argument.addedTo(line.toString()).equals(line)) {
      setting.setValue(argument.addedTo(written));
      goal.setConfiguration(configuration);
    }
  }
}
