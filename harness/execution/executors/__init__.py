"""Executors: serial, worker processes and Dask."""
