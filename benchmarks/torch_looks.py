"""A style's network in PyTorch, with the same layers and random weights.

Where they differ, PyTorch has the cheaper form: windows are padded with zeros, levels have no margin, and SiLU stands
for the gate, which reads another channel.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

STATE = 8


def activate(name: str, sums: Tensor) -> Tensor:
    if name in ("gate", "silu"):
        return functional.silu(sums, inplace=True)
    return functional.leaky_relu(sums, 0.125, inplace=True) if name == "leaky" else sums


def resized(values: Tensor, like: Tensor) -> Tensor:
    result: Tensor = functional.interpolate(values, like.shape[2:], mode="bilinear")
    return result


def halved(values: Tensor) -> Tensor:
    return functional.avg_pool2d(values, 2, ceil_mode=True)


def middle(values: Tensor, like: Tensor) -> Tensor:
    """The part that an unpadded network still has."""
    margin = (values.shape[3] - like.shape[3]) // 2
    return values[..., margin:-margin, margin:-margin] if margin else values


class Layer(nn.Module):
    """What it reads besides its main input has a convolution of its own, which is faster than joining them."""

    def __init__(self, shape: Any, channels: int, context_channels: int, padded: bool) -> None:
        super().__init__()
        width, dilation = shape["width"], shape["dilation"]
        self.movement, self.activation = shape.get("movement"), shape["activation"]
        side, padding = 3 if dilation else 1, dilation if padded else 0
        self.main = nn.Conv2d(channels, width, side, padding=padding, dilation=max(dilation, 1))
        reads_context = shape.get("reads_context") or self.movement == "up"
        self.context = nn.Conv2d(context_channels, width, 1, bias=False) if reads_context else None
        self.input = nn.Conv2d(4, width, 1, bias=False) if shape["reads_input"] else None


class Layers(nn.Module):
    def __init__(self, shapes: list[Any], padded: bool) -> None:
        super().__init__()
        layers = []
        channels, context_channels = 4, 0
        skipped: list[int] = []
        for shape in shapes:
            if shape.get("movement") == "down":
                # Coming back to full size, a network reads the picture again.
                skipped.append(channels if skipped else 4)
            elif shape.get("movement") == "up":
                channels, context_channels = skipped.pop(), channels
            layers.append(Layer(shape, channels, context_channels, padded))
            channels = shape["width"]
        self.layers = nn.ModuleList(layers)

    def forward(self, picture: Tensor) -> Tensor:
        values = context = picture
        skipped: list[Tensor] = []
        for layer in self.layers:
            assert isinstance(layer, Layer)
            if layer.movement == "down":
                skipped.append(values if skipped else picture)
                values = halved(values)
            elif layer.movement == "up":
                context = resized(values, skipped[-1])
                values = skipped.pop()
            sums = layer.main(values)
            if layer.context is not None:
                sums = sums + layer.context(context)
            if layer.input is not None:
                sums = sums + layer.input(halved(picture) if layer.movement == "down" else middle(picture, sums))
            values = activate(layer.activation, sums)
        return middle(picture, values) + values


class Cell(nn.Module):
    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.rounds: list[int] = shape["rounds"]
        self.perceive = nn.Conv2d(STATE, 4 * STATE, 3, padding=1, groups=STATE, bias=False)
        self.hidden = nn.Conv2d(4 * STATE, shape["width"], 1)
        # The picture's fourth channel stands for the grain.
        self.input = nn.Conv2d(4, shape["width"], 1, bias=False)
        self.update = nn.Conv2d(shape["width"], STATE, 1)
        self.output = nn.Conv2d(STATE + 4, 4, 1)

    def forward(self, picture: Tensor) -> Tensor:
        levels = [picture]
        while len(levels) < len(self.rounds):
            levels.insert(0, halved(levels[0]))
        state = torch.cat([levels[0]] * 2, 1) * 0
        for level, rounds in zip(levels, self.rounds, strict=True):
            state, seen = resized(state, level), self.input(level)
            for _ in range(rounds):
                hidden = activate("gate", self.hidden(self.perceive(state)) + seen)
                state = (state + self.update(hidden)).clamp(-4, 4)
        result: Tensor = picture + self.output(torch.cat([state, picture], 1))
        return result


def network(style: Any, padded: bool = True) -> nn.Module:
    """For the contents of a style.json, with layers or one cell, and no waves or guide."""
    if "cells" in style:
        [cell] = style["cells"]
        return Cell(cell)
    return Layers(style["layers"], padded)
