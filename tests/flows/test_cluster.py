import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pandas as pd
from distributed import Client

from tests.support import LONG, run
from westphalia.analytics import classes, signed, subgraphs, topology
from westphalia.flows.cluster import on_cluster
from westphalia.graphdb.reads import read_history

ANALYSES = [
    (topology.ANALYSIS, {"first_year": 2005}),
    (classes.ANALYSIS, {"first_year": 2007, "steps": 3, "folds": 2}),
    (subgraphs.ANALYSIS, {"first_year": 2011, "steps": 3, "rollouts": 1}),
    (signed.ANALYSIS, {"test_years": 1, "shuffles": 20}),
]


@LONG
def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(demo, demo_graph, demo_run, tmp_path):
    def dask(stack, *arguments):
        process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"])
        stack.callback(lambda: (process.kill(), process.wait()))
        return process

    common = ["--scheduler-file", str(tmp_path / "scheduler.json"), "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        dask(stack, "scheduler", "--port", "0", *common)
        workers = {
            name: dask(stack, "worker", "--nthreads", "1", "--no-nanny", "--name", name, *common) for name in "ab"
        }
        client = stack.enter_context(Client(scheduler_file=common[1], set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        address, options = (
            client.scheduler.address,
            ["--test", "2011:2014", "--models", "ensemble", "--out", tmp_path / "out"],
        )
        backtest = stack.enter_context(ThreadPoolExecutor(1)).submit(
            run, "backtest", *options, "--home", demo_run.home, WESTPHALIA_DASK_SCHEDULER=address
        )
        while not (busy := [at for at, keys in client.processing().items() if "do_piece" in str(keys)]):
            assert not backtest.done(), backtest.result().stderr
            time.sleep(0.05)
        workers[client.scheduler_info()["workers"][busy[0]]["name"]].kill()
        local = demo.backtest("2011:2014", "ensemble").predictions
        assert backtest.result().returncode == 0, backtest.result().stderr
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out/predictions.parquet"), local, check_exact=True)

        for analysis, changed in ANALYSES:
            chosen = analysis.options(**changed)
            history = demo_graph.read(partial(read_history, reads=analysis.reads(chosen)))
            before = tasks_done(client)
            with on_cluster(demo_graph.settings.model_copy(update={"dask_scheduler": address})):
                there = analysis.run(history, chosen, 0)
            assert tasks_done(client) > before
            for name, here in analysis.run(history, chosen, 0).exports.items():
                pd.testing.assert_frame_equal(there.exports[name], here, check_exact=True)


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
