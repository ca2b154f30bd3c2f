package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real programs give their usual output, and not even a hazard. */
class HealthyProgramsIT {
  @TempDir Path scratch;

  @Test
  void pythonWithThreadsAndMultiprocessing() throws Exception {
    Files.writeString(
        scratch.resolve("pools.py"),
        """
        import concurrent.futures, importlib, multiprocessing, time
        def work(name):
            time.sleep(0.3)
            return importlib.import_module(name).__name__
        if __name__ == "__main__":
            names = ["ctypes", "decimal", "json", "zlib", "hashlib", "select"]
            with concurrent.futures.ThreadPoolExecutor(3) as threads:
                for method in ("spawn", "fork"):
                    with multiprocessing.get_context(method).Pool(2) as pool:
                        print(pool.map(work, names) == list(threads.map(work, names)))
        """);

    assertClean(List.of("python3", "-W", "ignore", "pools.py"), "True\nTrue\n");
  }

  @Test
  void theCompilerAndWhatItBuilds() throws Exception {
    Files.writeString(
        scratch.resolve("tasks.cpp"),
        """
        #include <future>
        #include <iostream>
        #include <vector>
        int main() {
          std::vector<std::future<int>> tasks;
          for (int i = 0; i < 50; i++)
            tasks.push_back(std::async(std::launch::async, [i] { try { throw i; } catch (int n) { return n; } }));
          int sum = 0;
          for (auto &task : tasks) sum += task.get();
          std::cout << sum << std::endl;
        }
        """);

    assertClean(List.of("sh", "-c", "g++ -pthread tasks.cpp && ./a.out"), "1225\n");
  }

  @Test
  void nodeWithWorkers() throws Exception {
    assertClean(
        List.of(
            "node",
            "-e",
            "const {Worker} = require('worker_threads'); new Worker(`require('crypto').pbkdf2('a', 'b', 1e5, 8, 'sha1', () => console.log('done'))`, {eval: true})"),
        "done\n");
  }

  @Test
  void gdbAndItsInferior() throws Exception {
    assertClean(
        List.of(
            "sh", "-c", "gdb -nx -batch -ex run --args /bin/echo debugged 2>&1 | grep -x debugged"),
        "debugged\n");
  }

  @Tag("torch")
  @Test
  void aPyTorchTrainingStepWithDataLoaderWorkers() throws Exception {
    Case torch = Case.named("torch-import-livelock/fixed");
    torch.folder();
    Files.writeString(
        scratch.resolve("train.py"),
        """
        import torch
        from torch.utils.data import DataLoader, TensorDataset
        model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.ReLU(), torch.nn.Linear(256, 1))
        optimiser = torch.optim.Adam(model.parameters())
        for x, y in DataLoader(TensorDataset(torch.randn(2048, 64), torch.randn(2048, 1)), batch_size=64, num_workers=2):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(model(x), y).backward()
            optimiser.step()
        print("trained")
        """);

    assertClean(List.of(torch.command().get(0), "-W", "ignore", "train.py"), "trained\n");
  }

  private void assertClean(List<String> command, String output) throws Exception {
    Product.Result result =
        Product.execute(
            scratch,
            Map.of(),
            Product.join(
                List.of(
                    Product.LAUNCHER, "run", "--fail-on", "hazard", "--json", "report.json", "--"),
                command));

    assertEquals(output, result.out(), result.toString());
    assertEquals(0, result.status(), result.toString());
    assertEquals("clean", Product.json(scratch.resolve("report.json")).get("verdict").asText());
  }
}
