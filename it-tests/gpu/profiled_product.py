"""A matrix product under torch.profiler, which starts CUPTI."""

import hashlib

import torch
from torch.profiler import ProfilerActivity, profile

torch.manual_seed(0)
matrix = torch.randn(2048, 2048, device="cuda")
with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
    for _ in range(200):
        product = matrix @ matrix
    torch.cuda.synchronize()
kernels = sum(event.device_type.name == "CUDA" for event in profiler.events())
digest = hashlib.sha256(bytes(product[:64].cpu().view(torch.uint8).flatten().tolist()))
print(f"torch {torch.__version__}: {digest.hexdigest()[:16]}, kernels seen: {kernels >= 200}")
