"""Does its GPU work in multiprocessing workers, which leave by _exit."""

import multiprocessing
import runpy
from pathlib import Path


def work():
    runpy.run_path(Path(__file__).with_name("life.py"))


if __name__ == "__main__":
    for _ in range(2):
        worker = multiprocessing.get_context("fork").Process(target=work)
        worker.start()
        worker.join()
        assert worker.exitcode == 0
