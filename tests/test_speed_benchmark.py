"""The benchmark's machinery. No test here depends on how long anything takes."""

import inspect
from argparse import Namespace
from importlib import import_module

import pytest

from benchmarks.speed.__main__ import measure, misses
from benchmarks.speed.rows import ROWS, Job, Row


def test_every_job_names_a_function_that_takes_its_arguments():
    assert len({row.name for row in ROWS}) == len(ROWS)
    for job in (job for row in ROWS for job in row.ours + row.peers):
        module, name = job.function.split(".")
        inspect.signature(getattr(import_module(f"benchmarks.speed.{module}"), name)).bind(1, *job.arguments)


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        ({}, []),
        ({"seconds": 2.5}, ["ratio"]),
        ({"seconds": 3.5}, ["ratio", "time"]),
        ({"peak": 2e9}, ["memory"]),
        ({"loss": 0.21}, ["loss"]),
    ],
)
def test_a_row_is_judged_against_its_fastest_peer(change, missed):
    row, ours = Row("", "", [], [], ratio=2, seconds=3, gigabytes=1), {"seconds": 1, "peak": 1e8, "loss": 0.2}
    assert misses(row, ours | change, [{"seconds": 40, "loss": 0.3}, {"seconds": 4, "loss": 0.2}]) == missed


def test_a_contender_runs_in_its_own_process_or_says_why_not(tmp_path):
    def run(code):
        return measure(Job("", "ours.python", ("-S", "-c", code)), 1, Namespace(cpu_time=False), tmp_path)

    assert run("import time; data = b'x' * 60_000_000; time.sleep(0.4)")["peak"] > 6e7
    assert "exit status 3" in run("raise SystemExit(3)")["failure"]
