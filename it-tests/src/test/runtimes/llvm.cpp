// What libc++ does in its own way. Python runs these by name, so libc++ comes in by dlopen.
#include <atomic>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <unistd.h>

static std::once_flag devices_found, registry_filled;
static std::mutex pool_lock, stream_lock;
static std::atomic<int> arrived;

static void meet()
{
    for (arrived++; arrived < 2;)
        usleep(1000);
}

static void initialise_in_turn(std::once_flag *outer, std::once_flag *inner)
{
    std::call_once(*outer, [inner] {
        meet();
        std::call_once(*inner, [] {});
    });
}

extern "C" void flags_need_each_other()
{
    std::thread([] { pause(); }).detach();
    std::thread(initialise_in_turn, &registry_filled, &devices_found).detach();
    initialise_in_turn(&devices_found, &registry_filled);
}

// After a first try that throws, the thrower joins a thread that waits for the second try.
extern "C" void a_first_try_throws()
{
    int runs = 0;
    auto slow_try = [&runs] {
        std::call_once(devices_found, [&runs] {
            sleep(3);
            runs++;
        });
    };
    try {
        std::call_once(devices_found, [] { throw std::runtime_error("no device"); });
    } catch (const std::runtime_error &) {
        std::thread second(slow_try);
        usleep(200000);
        std::thread(slow_try).join();
        second.join();
    }
    if (runs != 1)
        abort();
}

static void pool_then_stream()
{
    std::lock_guard<std::mutex> outer(pool_lock);
    std::lock_guard<std::mutex> inner(stream_lock);
    arrived++;
}

extern "C" void mutexes_in_opposite_orders()
{
    std::thread(pool_then_stream).detach();
    while (!arrived)
        usleep(1000);
    std::lock_guard<std::mutex> outer(stream_lock);
    std::lock_guard<std::mutex> inner(pool_lock);
}
