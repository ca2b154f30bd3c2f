"""Trains a network so small that launching its kernels takes the time.

Usage: launch_bound.py DEVICE. For each line of input it runs some steps, and prints their seconds.
"""

import sys
import time

import torch

STEPS = 200


def train(network: torch.nn.Module, inputs: torch.Tensor) -> None:
    optimiser = torch.optim.SGD(network.parameters(), lr=0.01)
    for _ in range(STEPS):
        optimiser.zero_grad()
        loss = network(inputs).square().mean()
        loss.backward()
        optimiser.step()
    loss.item()


def main(device: str) -> None:
    layers = [part for _ in range(8) for part in (torch.nn.Linear(32, 32), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers).to(device)
    inputs = torch.randn(16, 32, device=device)
    for _ in sys.stdin:
        start = time.perf_counter()
        train(network, inputs)
        print(time.perf_counter() - start, flush=True)


main(sys.argv[1])
