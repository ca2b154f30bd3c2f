package org.initwatch.runtime.gpu;

import com.google.auto.service.AutoService;
import java.util.Map;
import org.initwatch.event.Resource;
import org.initwatch.runtime.KnownRuntime;
import org.jspecify.annotations.Nullable;

/** The waits that any GPU's driver has. */
@AutoService(KnownRuntime.class)
public final class GpuRuntime implements KnownRuntime {
  public static final Resource DEVICE = Resource.of("GPU", Resource.Kind.GPU_WORK);
  public static final Resource STREAM = Resource.of("GPU_STREAM", Resource.Kind.GPU_WORK);
  public static final Resource EVENT = Resource.of("GPU_EVENT", Resource.Kind.GPU_WORK);

  /** What a driver's own thread idles for. */
  static final Resource NEWS = Resource.of("GPU_NEWS", Resource.Kind.INPUT);

  private static final Map<Resource, String> WORDS =
      Map.of(
          DEVICE,
          "the GPU",
          STREAM,
          "a GPU stream",
          EVENT,
          "a GPU event",
          NEWS,
          "news from the GPU");

  /** For a waiting function of CUDA's or HIP's, which name theirs alike. */
  public static Resource awaitedBy(String function) {
    return function.contains("StreamSynchronize")
        ? STREAM
        : function.contains("EventSynchronize") ? EVENT : DEVICE;
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return WORDS.get(resource);
  }
}
