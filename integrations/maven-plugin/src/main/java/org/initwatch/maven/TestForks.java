package org.initwatch.maven;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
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

  record Watch(AgentArgument argument, OutputFolder output) {}

  private final Map<String, Watch> byProject = new ConcurrentHashMap<>();
  private final @Nullable ExecutionListener next;

  private TestForks(@Nullable ExecutionListener next) {
    this.next = next;
  }

  static void giveAgent(MavenSession session, MavenProject project, Watch watch) {
    MavenExecutionRequest request = session.getRequest();
    // The modules of a parallel build share the request, but perhaps not this class.
    synchronized (request) {
      ExecutionListener current = request.getExecutionListener();
      if (current != null
          && Proxy.isProxyClass(current.getClass())
          && Proxy.getInvocationHandler(current) instanceof TestForks forks) {
        forks.byProject.put(project.getId(), watch);
        return;
      }
      TestForks forks = new TestForks(current);
      forks.byProject.put(project.getId(), watch);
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

  private void beforeGoal(ExecutionEvent event) throws ExpressionEvaluationException, IOException {
    MojoExecution goal = event.getMojoExecution();
    Watch watch = byProject.get(event.getProject().getId());
    TestRunner runner = TestRunner.of(goal).orElse(null);
    if (watch == null || runner == null) {
      return;
    }
    if (valueOf("forkCount", event).matches("0+C?")) {
      watch.output().noteUnforked(runner);
    }
    Xpp3Dom configuration = new Xpp3Dom(goal.getConfiguration());
    Xpp3Dom setting = configuration.getChild(ARG_LINE);
    // Surefire fills in @{argLine} later; given twice, the agent runs once.
    String line = valueOf(ARG_LINE, event);
    if (setting != null && !watch.argument().addedTo(line).equals(line)) {
      setting.setValue(watch.argument().addedTo(line.isEmpty() ? "" : setting.getValue()));
      goal.setConfiguration(configuration);
    }
  }

  /** Empty if the goal has no such setting. */
  private static String valueOf(String name, ExecutionEvent event)
      throws ExpressionEvaluationException {
    Xpp3Dom setting = event.getMojoExecution().getConfiguration().getChild(name);
    Object value =
        setting == null
            ? null
            : new PluginParameterExpressionEvaluator(event.getSession(), event.getMojoExecution())
                .evaluate(setting.getValue());
    return value == null ? "" : value.toString().strip();
  }
}
