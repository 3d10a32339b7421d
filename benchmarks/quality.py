"""Trains looks in each of several ways, and scores them on pictures that they were not trained on.

    python benchmarks/quality.py PAIRS OUT [--device cpu|gpu] [--jobs N] [--rows ROW ...] [--plot SVG]
        [--looks LOOK ...] [--reach] [--seeds N]

docs/quality.md describes the folder PAIRS. Results that are already in OUT are not worked out again.
"""

import argparse
import json
import statistics
import subprocess
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

LOOKS = ["grade", "sharpen", "ink", "pencil", "toon", "depth", "paint"]
BUDGETS = ["2500", "4096", "8192", "16384", "32768", "65536"]
ROWS = {"classic": ["--preset", "classic"], "one-pair": []} | {budget: ["--budget", budget] for budget in BUDGETS}
ONE_PAIR = "village-a.png"


def measure(arguments: argparse.Namespace, row: str, look: str, seed: int) -> Any:
    def scumble(*words: object) -> bytes:
        return subprocess.run([arguments.scumble, *map(str, words)], check=True, capture_output=True).stdout

    def pairs(part: str) -> list[object]:
        has_own_inputs = (arguments.pairs / look / "before").exists()
        before, after = (f"{look}/before", f"{look}/after") if has_own_inputs else ("before", look)
        return ["--input", arguments.pairs / before / part, "--target", arguments.pairs / after / part]

    name = f"{row}-{look}-{seed}" + ("-reach" if arguments.reach else "")
    style = arguments.out / name
    kept = arguments.out / f"{name}.json"
    if not kept.exists():
        start = time.perf_counter()
        training = pairs(f"train/{ONE_PAIR}" if row == "one-pair" else "train")
        flags = ROWS[row] + (["--reach"] if arguments.reach else [])
        scumble("train", *training, *flags, "--seed", seed, "--device", arguments.device, "--out", style)
        result = {"seconds": time.perf_counter() - start} | json.loads(scumble("info", style, "--json"))
        kept.write_text(json.dumps(result | json.loads(scumble("eval", style, *pairs("val"), "--json"))))
    return json.loads(kept.read_text())


def median_run(runs: list[Future[Any]]) -> Any:
    results = sorted((run.result() for run in runs), key=lambda result: result["psnr"])
    return results[(len(results) - 1) // 2]


def plot(results: dict[str, list[Any]], looks: list[str], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 4.2), layout="constrained")
    budgets = [int(row) for row in BUDGETS if row in results]
    scores = [[result["psnr"] for result in results[str(budget)]] for budget in budgets]
    axes.plot(budgets, scores, marker=".", linewidth=1, label=looks)
    axes.plot(budgets, [statistics.mean(row) for row in scores], "ko-", linewidth=2.5, label="mean")
    axes.set(xscale="log", xlabel="budget for effect.wgsl, bytes", ylabel="PSNR, dB")
    axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once; times mean something only with 1")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--looks", nargs="+", default=LOOKS)
    parser.add_argument("--reach", action="store_true", help="train with --reach")
    parser.add_argument("--seeds", type=int, default=1, help="runs of each, of which the median counts")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--scumble", default=Path(__file__).resolve().parent.parent / "target/release/scumble")
    arguments = parser.parse_args()
    print("| |", " | ".join(arguments.looks), "| mean | weights | bytes | seconds | lost to quantising |")
    print("| --- " * (len(arguments.looks) + 6) + "|")
    results = {}
    with ThreadPoolExecutor(arguments.jobs) as pool:

        def start(row: str, look: str) -> list[Future[Any]]:
            return [pool.submit(measure, arguments, row, look, seed) for seed in range(arguments.seeds)]

        runs = {row: [start(row, look) for look in arguments.looks] for row in arguments.rows}
        for row, looks in runs.items():
            results[row] = done = [median_run(seeds) for seeds in looks]
            scores = [result["psnr"] for result in done]
            held = [result["scores"] for result in done if result["scores"]["unquantised_psnr"] < 45]
            lost = max((score["unquantised_psnr"] - score["psnr"] for score in held), default=0)
            most = [f"{max(result[key] for result in done):.0f}" for key in ("weights", "bytes", "seconds")]
            cells = [row, *(f"{score:.1f}" for score in [*scores, statistics.mean(scores)]), *most, f"{lost:.1f}"]
            print("|", " | ".join(cells), "|")
    if arguments.plot:
        plot(results, arguments.looks, arguments.plot)


if __name__ == "__main__":
    main()
