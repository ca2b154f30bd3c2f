// Host threads that wait for the GPU, in hangs and in their healthy twins. argv[1] is the scenario,
// argv[2] the call that waits, and argv[3] how the driver waits: spin, yield or block.
#include <cuda_runtime.h>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>

static std::mutex pool_lock;
static cudaStream_t first, second;
static int *cell;

__global__ void work(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

static void CUDART_CB return_to_pool(void *)
{
    std::lock_guard<std::mutex> hold(pool_lock);
}

static void CUDART_CB write_checkpoint(void *)
{
    pause();
}

static void wait_by(const std::string &call, cudaStream_t stream, bool blocks)
{
    cudaEvent_t event;
    int value;
    if (call == "stream") {
        cudaStreamSynchronize(stream);
    } else if (call == "event") {
        cudaEventCreateWithFlags(&event, blocks ? cudaEventBlockingSync : cudaEventDefault);
        cudaEventRecord(event, stream);
        cudaEventSynchronize(event);
    } else if (call == "copy") {
        cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream);
    } else if (call == "free") {
        cudaFree(cell);
    } else {
        cudaDeviceSynchronize();
    }
}

int main(int, char **argv)
{
    std::string scenario = argv[1], call = argv[2], manner = argv[3];
    cudaSetDeviceFlags(manner == "block"   ? cudaDeviceScheduleBlockingSync
                       : manner == "yield" ? cudaDeviceScheduleYield
                                           : cudaDeviceScheduleSpin);
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaMalloc(&cell, sizeof *cell);
    std::thread([] {
        for (;;)
            sleep(1);
    }).detach();

    std::unique_lock<std::mutex> hold(pool_lock);
    if (scenario == "locked") {
        cudaLaunchHostFunc(first, return_to_pool, nullptr);
    } else if (scenario == "stuck-callback") {
        cudaLaunchHostFunc(first, write_checkpoint, nullptr);
    } else if (scenario == "endless-kernel") {
        work<<<1, 1, 0, first>>>(1LL << 40);
    } else if (scenario == "other-stream") {
        work<<<1, 1, 0, first>>>(12000000000LL);
        cudaLaunchHostFunc(second, return_to_pool, nullptr);
    }
    wait_by(call, first, manner == "block");
    hold.unlock();
    return cudaDeviceSynchronize() != cudaSuccess;
}
