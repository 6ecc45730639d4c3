"""Ray and Spark on this machine alone: on loopback, with no dashboard and no usage report.

Each changes the environment and the signal handlers, so give it a process of its own.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub.constants import HF_HOME

ROOT = Path(__file__).parents[1]


@contextmanager
def local_cluster(engine: str, workers: int) -> Iterator[Any]:
    """Result: the engine's example, whose `main` then runs on so many workers, each with one thread."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    os.environ.update(PYTHONPATH=path, OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    with TemporaryDirectory() as folder, ENGINES[engine](workers, folder):
        yield import_module(f"examples.label_with_{engine}")


@contextmanager
def _ray(workers: int, folder: str) -> Iterator[None]:
    # Even with its report off, Ray asks the clouds' metadata services where it is, unless it finds this file at home.
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(HOME=folder, HF_HOME=HF_HOME, RAY_USAGE_STATS_ENABLED="0")
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On Linux too, this keeps it from seeking a public address.
    import ray

    ray.init("local", num_cpus=workers, num_gpus=0, resources={"TPU": 0}, include_dashboard=False, _temp_dir=folder)
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _spark(workers: int, folder: str) -> Iterator[None]:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.local.dir": folder}
    with SparkSession.builder.master(f"local[{workers},4]").config(map=settings).getOrCreate():  # Four tries a task.
        yield


ENGINES = {"ray": _ray, "spark": _spark}
