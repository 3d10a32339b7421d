"""Times Scumble beside PyTorch, in one run on one machine.

    python benchmarks/against_pytorch.py cpu|gpu [--scumble PATH]

Scumble's frames are timed on styles that it first trains on data/pairs, since trained weights decide whether a style
may run in 16-bit floats.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

ROOT = Path(__file__).resolve().parent.parent
BATCH, PATCH, PAIRS = 16, 64, 12
# Each layer's width and dilation, with 0 for 1x1.
NETWORKS = {
    "classic": [(4, 1), (4, 1), (4, 1), (4, 1)],
    "wide": [(8, 1), (8, 2), (8, 1), (16, 0), (16, 0), (4, 0)],
}


class Network(nn.Module):
    """Padded with zeros, which is PyTorch's fastest border, or not padded at all."""

    def __init__(self, name: str, padded: bool) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 4
        for width, dilation in NETWORKS[name]:
            side, padding = 3 if dilation else 1, dilation if padded else 0
            layers.append(nn.Conv2d(channels, width, side, padding=padding, dilation=max(dilation, 1)))
            layers.append(nn.LeakyReLU(0.125, inplace=True) if name == "classic" else nn.SiLU(inplace=True))
            channels = width
        self.body = nn.Sequential(*layers[:-1])
        self.skip = nn.Conv2d(4, 4, 1, bias=False)
        self.margin = 0 if padded else sum(dilation for _, dilation in NETWORKS[name])

    def crop(self, pictures: Tensor) -> Tensor:
        return pictures[..., self.margin : -self.margin, self.margin : -self.margin] if self.margin else pictures

    def forward(self, pictures: Tensor) -> Tensor:
        result: Tensor = self.body(pictures) + self.skip(self.crop(pictures))
        return result


def microseconds(work: Callable[[], object], on_gpu: bool) -> float:
    """The median of several rounds, after one to warm up."""
    times, repeats = [], 200 if on_gpu else 5
    for _ in range(12):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if on_gpu:
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / repeats)
    return 1e6 * statistics.median(times[1:])


def pytorch_frame(name: str, on_gpu: bool) -> float:
    device, dtype = ("cuda", torch.float16) if on_gpu else ("cpu", torch.float32)
    network = Network(name, padded=True).to(device, dtype, memory_format=torch.channels_last)
    frame = torch.rand(1, 4, 1080, 1920, device=device, dtype=dtype).contiguous(memory_format=torch.channels_last)
    with torch.inference_mode():
        return microseconds(lambda: network(frame), on_gpu)


def pytorch_step(name: str, on_gpu: bool, padded: bool) -> float:
    device = "cuda" if on_gpu else "cpu"
    network = Network(name, padded).to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True, capturable=on_gpu)
    pool = torch.rand(2, PAIRS * 256 * 384, 4, device=device)
    along = torch.arange(PATCH, device=device)
    offsets = along[:, None] * 384 + along

    def step() -> None:
        corners = torch.randint(pool.shape[1] - PATCH * 385, (BATCH, 1, 1), device=device)
        indices = (corners + offsets).flatten()
        before, after = (
            side.index_select(0, indices).view(BATCH, PATCH, PATCH, 4).permute(0, 3, 1, 2) for side in pool
        )
        optimiser.zero_grad()
        functional.mse_loss(network(before), network.crop(after)).backward()
        optimiser.step()

    if not on_gpu:
        return microseconds(step, on_gpu)
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return microseconds(graph.replay, on_gpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--scumble", default=ROOT / "target/release/scumble")
    arguments = parser.parse_args()
    on_gpu = arguments.device == "gpu"
    torch.backends.cudnn.benchmark = True

    def scumble(*words: object) -> str:
        return subprocess.run(
            [arguments.scumble, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def bench(*words: object) -> Any:
        return json.loads(scumble("bench", "--json", *words))

    def row(work: str, theirs: float, ours: float) -> None:
        print(f"{work:16} PyTorch {theirs:9.1f} µs   Scumble {ours:9.1f} µs   {theirs / ours:5.1f} times as fast")

    machine = torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} threads"
    print(f"PyTorch {torch.__version__} on {machine}")
    for name in NETWORKS:
        training = ["--preset", name, "--training", arguments.device]
        step, crowded = (bench(*training, "--pairs", pairs)["microseconds"]["step"] for pairs in (PAIRS, 400))
        row(f"{name} step", min(pytorch_step(name, on_gpu, padded) for padded in (True, False)), step)
        print(f"  from 400 pairs in place of {PAIRS}: {crowded:.1f} µs")
        with tempfile.TemporaryDirectory() as style:
            pairs = ["--input", ROOT / "data/pairs/before/train", "--target", ROOT / "data/pairs/sketch/train"]
            scumble("train", *pairs, "--preset", name, "--steps", 4000, "--device", arguments.device, "--out", style)
            report = bench(style)
            row(f"{name} frame", pytorch_frame(name, on_gpu), report["microseconds"]["fused" if on_gpu else "cpu"])
            if on_gpu:
                print(f"  in 16-bit floats: {json.loads(scumble('info', style, '--json'))['half_precision']}")
                print(f"  1920x1080: {json.dumps(report)}")
                print(f"  3840x2160: {json.dumps(bench(style, '--size', '3840x2160')['microseconds'])}")


if __name__ == "__main__":
    main()
