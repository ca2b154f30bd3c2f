"""Python programs that hang around the GPU. The argument names one."""

import ctypes
import sys
import threading

import torch

statistics_lock = threading.Lock()


def gil():
    """An extension keeps the GIL while it waits for a stream, whose host function is Python."""
    torch.ones(1).cuda()
    driver = ctypes.PyDLL("libcuda.so.1")
    on_done = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(print)
    torch.cuda._sleep(1_000_000_000)
    driver.cuLaunchHostFunc(None, on_done, None)
    driver.cuStreamSynchronize(None)


def count_gradient(gradient):
    with statistics_lock:
        return gradient


def autograd():
    """A gradient's hook, on the autograd thread, wants the lock that backward's caller has."""
    weights = torch.ones(4, device="cuda", requires_grad=True)
    weights.register_hook(count_gradient)
    with statistics_lock:
        (weights * 2).sum().backward()


def endless_kernel():
    torch.cuda._sleep(1 << 40)
    torch.ones(1, device="cuda").item()


def lone_rank():
    """NCCL waits for a second rank that never comes."""
    torch.distributed.init_process_group(
        "nccl", store=torch.distributed.HashStore(), rank=0, world_size=2
    )
    torch.distributed.all_reduce(torch.ones(1, device="cuda"))


globals()[sys.argv[1]]()
