"""Trains a network so small that launching its kernels takes the time. Prints the nanoseconds."""

import time

import torch


def train(network: torch.nn.Module, inputs: torch.Tensor, steps: int) -> None:
    optimiser = torch.optim.SGD(network.parameters(), lr=0.01)
    for _ in range(steps):
        optimiser.zero_grad()
        network(inputs).square().mean().backward()
        optimiser.step()
    torch.cuda.synchronize()


def main() -> None:
    layers = [part for _ in range(8) for part in (torch.nn.Linear(32, 32), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers).cuda()
    inputs = torch.randn(16, 32, device="cuda")
    train(network, inputs, 200)
    start = time.perf_counter_ns()
    train(network, inputs, 3000)
    print(time.perf_counter_ns() - start)


main()
