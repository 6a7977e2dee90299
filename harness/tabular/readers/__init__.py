"""Readers for CSV, Excel, Parquet and ARFF files."""
