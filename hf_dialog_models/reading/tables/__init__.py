"""Inputs with named columns or keys: CSV, workbooks, JSON, Parquet and frames."""
