/* Stand-ins for two functions of LLVM's C++ library, under their names. */
#pragma once
#include <pthread.h>

void cxx_lock(pthread_mutex_t *mutex) __asm__("_ZNSt3__15mutex4lockEv");
void cxx_call_once(unsigned long *flag, void *argument,
                   void (*routine)(void *)) __asm__("_ZNSt3__111__call_onceERVmPvPFvS2_E");
