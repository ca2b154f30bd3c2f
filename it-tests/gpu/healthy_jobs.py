"""Real GPU jobs, of which initwatch must have nothing to say. The argument names one."""

import sys


def compiled():
    import torch

    torch.manual_seed(0)
    data = torch.utils.data.TensorDataset(torch.randn(512, 256), torch.randint(10, (512,)))
    loader = torch.utils.data.DataLoader(data, batch_size=64, num_workers=2, pin_memory=True)
    network = torch.nn.Sequential(
        torch.nn.Linear(256, 512), torch.nn.GELU(), torch.nn.Linear(512, 10)
    ).cuda()
    optimiser = torch.optim.SGD(network.parameters(), lr=0.1)
    forward = torch.compile(network)
    with torch.profiler.profile(with_stack=True) as profile:
        for inputs, labels in loader:
            optimiser.zero_grad()
            loss = torch.nn.functional.cross_entropy(forward(inputs.cuda()), labels.cuda())
            loss.backward()
            optimiser.step()
    kernels = sum(event.count for event in profile.key_averages() if "triton" in event.key)
    print(f"loss {loss.item():.4f}, Triton kernels ran: {kernels > 0}")


def nccl():
    import torch

    torch.manual_seed(0)
    torch.distributed.init_process_group(
        "nccl", store=torch.distributed.HashStore(), rank=0, world_size=1,
        device_id=torch.device("cuda:0"),
    )
    network = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(64, 8).cuda())
    loss = network(torch.randn(16, 64, device="cuda")).square().mean()
    loss.backward()
    total = loss.detach()
    torch.distributed.all_reduce(total)
    torch.distributed.barrier()
    print(f"loss {total.item():.4f}")
    torch.distributed.destroy_process_group()


def jax():
    import jax

    def loss_of(weights, inputs):
        return jax.numpy.tanh(inputs @ weights).var()

    inputs = jax.random.normal(jax.random.key(0), (256, 256))
    weights = jax.numpy.eye(256)
    step = jax.jit(jax.value_and_grad(loss_of))
    for _ in range(5):
        loss, gradient = step(weights, inputs)
        weights -= gradient
    print(f"loss {jax.pure_callback(abs, loss, loss):.3f} on {jax.default_backend()}")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
