"""Label Parquet files on a Spark cluster. They have a row a turn: `conversation`, `turn`, `speaker` and `text`."""

import pandas as pd
import typer
from pyspark.sql import SparkSession, functions

KEYS = ["conversation", "turn"]
ANSWERS = {"act": "string", "emotion": "string", "negativity": "double", "truncated": "boolean"}


def label(turns: pd.DataFrame, model: str) -> pd.DataFrame:
    from hf_dialog_models import annotate  # Only the workers need torch.

    return turns[KEYS].join(annotate(turns, model)[list(ANSWERS)])


def main(source: str, destination: str, model: str = "mirer", bucket_turns: int = 20_000) -> None:
    turns = SparkSession.builder.getOrCreate().read.parquet(source).select(*KEYS, "speaker", "text")
    buckets = 1 + turns.count() // bucket_turns
    schema = turns.select(*KEYS, *(functions.lit(None).cast(kind).alias(name) for name, kind in ANSWERS.items())).schema

    turns = turns.withColumn("bucket", functions.pmod(functions.xxhash64("conversation"), buckets))
    # Left to itself, Spark sizes tasks by their bytes, and a few megabytes of text are many minutes of work.
    groups = turns.repartition(buckets, "bucket").groupBy("bucket")
    groups.applyInPandas(lambda bucket: label(bucket, model), schema).write.parquet(destination)


if __name__ == "__main__":
    typer.run(main)
