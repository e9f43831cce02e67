"""The graph networks on a GPU and on the processor: whether they give the same results, and how long they take.

Each run is a process of its own. It needs no data, and no database. Methods may be named: `python gpu.py latent`.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch

from westphalia import TemporalNetwork, methods
from westphalia.network.examples import legislature

SEATS, TERMS = (50, 200), 16
Numbers = np.ndarray


def classes(network: TemporalNetwork, **options: int) -> Numbers:
    periods = methods.classes(network, ties="agreement", **options).periods
    return periods.filter(like="probabilit").to_numpy(float)


def latent(network: TemporalNetwork, **options: int) -> Numbers:
    return np.stack(methods.latent(network, ties="agreement", **options).units["embedding"])


def subgraphs(network: TemporalNetwork, **options: int) -> Numbers:
    periods = methods.subgraphs(network.between("1:4"), label="party", ties="agreement", **options).periods
    return periods.select_dtypes(float).to_numpy()


def backtest(network: TemporalNetwork, **options: int) -> Numbers:
    predictions = methods.backtest(network, "tie", models="gnn", test="13:16", **options).predictions
    return predictions.query("model == 'gnn'")["probability"].to_numpy()


METHODS: dict[str, Callable[..., Numbers]] = {
    method.__name__: method for method in (classes, latent, subgraphs, backtest)
}


def run_here(name: str, seats: int, seed: int) -> None:
    """A small run comes first, so that importing and starting the GPU are not timed."""
    METHODS[name](legislature(12, TERMS), steps=5)
    network, started = legislature(seats, TERMS), time.perf_counter()
    numbers = METHODS[name](network, seed=seed)
    print(json.dumps({"seconds": time.perf_counter() - started, "numbers": numbers.ravel().tolist()}))


def run_apart(name: str, seats: int, device: str, seed: int) -> tuple[float, Numbers]:
    chosen = {"WESTPHALIA_GPU": "1" if device == "gpu" else "0"}
    command = [sys.executable, __file__, "--one", name, str(seats), str(seed)]
    result = json.loads(subprocess.run(command, env=os.environ | chosen, stdout=subprocess.PIPE, check=True).stdout)
    return result["seconds"], np.array(result["numbers"], dtype=float)


def main() -> None:
    if not torch.cuda.is_available():
        print("There is no GPU.")
        return
    print(f"{torch.cuda.get_device_name()}, {os.cpu_count()} cores, PyTorch {torch.__version__}\n")
    print("| Method | Units | Processor | GPU | Ratio | Largest gap: GPU | GPU again | Another seed |")
    print("| --- " * 8 + "|")
    for name in [name for name in sys.argv[1:] if name in METHODS] or METHODS:
        for seats in SEATS:
            run = partial(run_apart, name, seats)
            with ThreadPoolExecutor() as pool:  # One run at a time has the GPU.
                on_processor = [pool.submit(run, "processor", seed) for seed in (0, 1)]
                (gpu_seconds, on_gpu), (_, again) = run("gpu", 0), run("gpu", 0)
            (seconds, numbers), (_, reseeded) = (future.result() for future in on_processor)
            gaps = (np.nanmax(np.abs(a - b)) for a, b in ((on_gpu, numbers), (again, on_gpu), (reseeded, numbers)))
            times = f"{seconds:.1f} s | {gpu_seconds:.1f} s | {gpu_seconds / seconds:.2f}"
            print(f"| `{name}` | {seats} | {times} | {' | '.join(f'{gap:.1e}' for gap in gaps)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        run_here(sys.argv[2], *map(int, sys.argv[3:]))
    else:
        main()
