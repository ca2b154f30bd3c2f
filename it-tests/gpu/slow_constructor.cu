// A constructor that waits ten seconds for a kernel, in the way that WAIT names.
#include <cstdlib>
#include <cstring>

__global__ void take_ten_seconds()
{
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
    while (now - start < 10000000000ULL);
}

// An object, so that it is constructed after nvcc's code has registered the kernel.
static struct WarmUp {
    WarmUp()
    {
        const char *wait = getenv("WAIT");
        cudaSetDeviceFlags(!strcmp(wait, "spin")    ? cudaDeviceScheduleSpin
                           : !strcmp(wait, "yield") ? cudaDeviceScheduleYield
                                                    : cudaDeviceScheduleBlockingSync);
        take_ten_seconds<<<1, 1>>>();
        if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
            exit(1);
    }
} warm_up;
