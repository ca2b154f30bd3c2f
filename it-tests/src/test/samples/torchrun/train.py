"""Three ranks over Gloo. With "mismatch", one of them calls another collective."""
import sys

import torch
import torch.distributed as dist


def main(mode: str) -> None:
    dist.init_process_group("gloo")
    values = torch.ones(4)
    if mode == "mismatch" and dist.get_rank() == 1:
        dist.broadcast(values, 0)
    else:
        dist.all_reduce(values)
    sys.stdout.write(f"rank {dist.get_rank()} has {values[0].item()}\n")
    dist.destroy_process_group()


main(sys.argv[1])
