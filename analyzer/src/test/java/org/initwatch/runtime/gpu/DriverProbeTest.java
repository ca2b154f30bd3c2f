package org.initwatch.runtime.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Frames;
import org.initwatch.event.Resource;
import org.initwatch.event.Resources;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.GpuLoad;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.cuda.CudaRuntime;
import org.initwatch.runtime.rocm.RocmRuntime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.converter.ConvertWith;
import org.junit.jupiter.params.provider.CsvSource;

class DriverProbeTest {
  private final FakeProcess process = new FakeProcess();

  DriverProbeTest() {
    process.isForReport = true;
    process.map(0x7000_0000, "r-xp", "/lib/libcuda.so.580.1");
    process.map(0x7100_0000, "r-xp", "/lib/libhsa-runtime64.so.1.5");
  }

  private static ThreadSample thread(Wait wait, String frames) {
    return new ThreadSample(1, "job", wait, List.of(), Frames.of(frames.split(" ")));
  }

  private static ThreadSample refine(ProbedProcess probed, ThreadSample thread) {
    List<ThreadSample> threads = new CudaRuntime().newProbe().refine(probed, List.of(thread));
    return new RocmRuntime().newProbe().refine(probed, threads).get(0);
  }

  @ParameterizedTest(name = "{2}")
  @CsvSource({
    "RUNNING, NONE,      libcuda.so.1:cuStreamSynchronize_ptsz: app:main:, GPU_STREAM",
    "BLOCKED, CONDITION, libc.so.6:: libcuda.so.1:cuEventSynchronize: app:main:, GPU_EVENT",
    "RUNNING, NONE,      libcuda.so.1:cuMemcpyDtoHAsync_v2: app:main:, GPU",
    "RUNNING, NONE,      libcuda.so.1:cuMemAlloc_v2: app:main:, NONE",
    "BLOCKED, MUTEX,     libc.so.6:: libcuda.so.1:cuCtxSynchronize: app:main:, MUTEX",
    "RUNNING, NONE,      libtool.so:: libcuda.so.1:cuCtxSynchronize: app:main:, NONE",
    "RUNNING, NONE,      libhsa-runtime64.so.1:: app:main:hsa_signal_wait_scacquire, HSA_SIGNAL",
    "BLOCKED, CONDITION, libc.so.6:: libhsa-runtime64.so.1:: app:main:hsa_queue_destroy, CONDITION",
    "RUNNING, NONE,      libhsa-runtime64.so.1:: libamdhip64.so.5:hipStreamSynchronize: app:main:, GPU_STREAM",
    "RUNNING, NONE,      libhsa-runtime64.so.1:hsa_init: app:main:, NONE",
    "EXTERNAL, NONE,     libc.so.6:poll: libcuda.so.1:: libc.so.6::, GPU_NEWS"
  })
  void aWaitIsForTheGpuOnlyInACallThatWaitsForIt(
      Wait.State state, @ConvertWith(Resources.class) Resource seen, String frames, String meant) {
    ThreadSample thread = thread(new Wait(state, seen, 0, List.of(), ""), frames);

    assertEquals(meant, refine(process.probed(), thread).waiting().resource().name());
  }

  @ParameterizedTest
  @CsvSource({"0xc0184b0c, HSA_SIGNAL", "0xc0284b16, NONE"})
  void rocrWaitsInOneRequestToItsKernelDriver(String request, String meant) {
    ProbedProcess probed = process.probed();
    probed.noteSighting(
        process.status(FakeProcess.PID),
        new SystemCall(16, SystemCall.Kind.OTHER, List.of(3L, Long.decode(request), 0L), 0, 0));
    ThreadSample thread =
        new ThreadSample(
            FakeProcess.PID,
            "",
            Wait.of(Wait.State.EXTERNAL, "ioctl"),
            List.of(),
            Frames.of("libc.so.6:ioctl:", "libhsa-runtime64.so.1::", "app:main:"));

    assertEquals(meant, refine(probed, thread).waiting().resource().name());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "app:on_done: libcuda.so.1:: libc.so.6::, CUDA callback thread",
    "libcupti.so.13:: libcuda.so.1:: libc.so.6::, job",
    "app:on_done: libcuda.so.1::, job",
    "libamdhip64.so.5:: libhsa-runtime64.so.1:: libc.so.6::, ROCr event thread",
    "libhsakmt.so.1:hsaKmtWaitOnMultipleEvents: libhsa-runtime64.so.1:: libc.so.6::, job"
  })
  void aDriversThreadIsInACallbackOnlyIfItHasLeftTheDriver(String frames, String name) {
    assertEquals(
        name, refine(process.probed(), thread(Wait.of(Wait.State.EXTERNAL, ""), frames)).name());
  }

  @ParameterizedTest
  @CsvSource({"BUSY, GPU_BUSY OTHER_SETTING", "IDLE, GPU_IDLE", "UNKNOWN, OTHER_SETTING"})
  void lazyLoadingIsSuspectedUnlessTheGpuIsIdle(GpuLoad load, String clues) {
    process.gpuLoad = load;
    ProbedProcess probed = process.probed();

    refine(
        probed,
        thread(Wait.of(Wait.State.RUNNING, ""), "libcuda.so.1:cuCtxSynchronize: app:main:"));

    assertEquals(
        List.of(clues.split(" ")),
        probed.background().clues().stream().map(clue -> clue.kind().name()).toList());
  }
}
