// Two std::mutex objects on the heap, which have no name and no call that makes them.
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <unistd.h>

namespace
{
struct Account {
    std::mutex lock;
};

__attribute__((noinline)) void audit(Account &bank, Account &customer)
{
    const std::lock_guard<std::mutex> outer(bank.lock);
    const std::lock_guard<std::mutex> inner(customer.lock);
}

__attribute__((noinline)) void report_to(Account &bank, Account &customer)
{
    const std::lock_guard<std::mutex> outer(customer.lock);
    const std::lock_guard<std::mutex> inner(bank.lock);
    getpid();
}
} // namespace

// With "reuse", the second order is of other objects that have the same addresses.
int main(int count, char **arguments)
{
    const bool reuses = count > 1 && std::strcmp(arguments[1], "reuse") == 0;
    auto first = std::make_unique<Account>();
    auto second = std::make_unique<Account>();
    std::thread early([&] { audit(*first, *second); });
    std::thread late([&] {
        usleep(200000);
        if (reuses)
            audit(*new (second.get()) Account, *new (first.get()) Account);
        else
            report_to(*first, *second);
    });
    early.join();
    late.join();
}
