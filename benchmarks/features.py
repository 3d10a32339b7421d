"""Times VGG-16's passes for one crop of the paint loss beside PyTorch, on one thread of one machine.

python benchmarks/features.py
"""

import subprocess
import time

import torch
from torch import Tensor
from torch.nn import functional

SIDE, RUNS = 128, 20
# Each layer's outputs, whether pooling precedes it, and whether its map is kept.
LAYERS = [
    (64, False, False),
    (64, False, True),
    (128, True, False),
    (128, False, True),
    (256, True, False),
    (256, False, True),
    (256, False, False),
    (512, True, True),
]


def pytorch_milliseconds(layout: torch.memory_format) -> float:
    """The fastest of several runs, forward with the Gram matrices and backward to the picture."""
    weights: list[Tensor] = []
    inputs = 3
    for outputs, _, _ in LAYERS:
        weights.append((torch.randn(outputs, inputs, 3, 3) * (2 / 9 / inputs) ** 0.5).contiguous(memory_format=layout))
        inputs = outputs
    picture = torch.rand(1, 3, SIDE, SIDE).contiguous(memory_format=layout).requires_grad_()
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        maps, loss = picture, torch.zeros(())
        for taps, (_, is_pooled, is_kept) in zip(weights, LAYERS, strict=True):
            maps = functional.conv2d(functional.avg_pool2d(maps, 2) if is_pooled else maps, taps, padding=1).relu_()
            if is_kept:
                rows = maps[0].flatten(1)
                loss = loss + (rows @ rows.T).square().sum()
        torch.autograd.grad(loss, picture)
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def main() -> None:
    torch.set_num_threads(1)
    subprocess.run(["cargo", "bench", "-q", "-p", "scumble-features", "--bench", "passes", "--", str(SIDE)], check=True)
    fastest = min(pytorch_milliseconds(layout) for layout in (torch.contiguous_format, torch.channels_last))
    print(f"PyTorch {torch.__version__}: {fastest:.1f} ms")


if __name__ == "__main__":
    main()
