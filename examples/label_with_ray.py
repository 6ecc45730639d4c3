"""Label Parquet files on a Ray cluster. They have a row a turn: `conversation`, `turn`, `speaker` and `text`."""

import pandas as pd
import ray
import typer

KEYS = ["conversation", "turn"]
ANSWERS = {"act": "string", "emotion": "string", "negativity": "float64", "truncated": "boolean"}


def label(turns: pd.DataFrame, model: str) -> pd.DataFrame:
    from hf_dialog_models import annotate  # Only the workers need torch.

    return turns[KEYS].join(annotate(turns, model)[list(ANSWERS)]).astype(ANSWERS)


def main(source: str, destination: str, model: str = "mirer", bucket_turns: int = 20_000) -> None:
    turns = ray.data.read_parquet(source).select_columns([*KEYS, "speaker", "text"])
    buckets = 1 + turns.count() // bucket_turns

    def with_bucket(turns: pd.DataFrame) -> pd.DataFrame:
        hashes = pd.util.hash_array(turns["conversation"].astype(str).to_numpy())
        return turns.assign(bucket=hashes % buckets)

    groups = turns.map_batches(with_bucket, batch_format="pandas").groupby("bucket", num_partitions=buckets)
    groups.map_groups(label, fn_args=[model], batch_format="pandas").write_parquet(destination, mode="error")


if __name__ == "__main__":
    typer.run(main)
