"""Three steps of training a small network, for a profiler to list the kernels of."""

import torch

torch.manual_seed(0)
network = torch.nn.Sequential(
    torch.nn.Linear(256, 512), torch.nn.ReLU(), torch.nn.Linear(512, 10)
).cuda()
optimiser = torch.optim.SGD(network.parameters(), lr=0.1)
inputs = torch.randn(64, 256, device="cuda")
labels = torch.randint(10, (64,), device="cuda")
for _ in range(3):
    optimiser.zero_grad()
    loss = torch.nn.functional.cross_entropy(network(inputs), labels)
    loss.backward()
    optimiser.step()
print(f"loss {loss.item():.6f}")
