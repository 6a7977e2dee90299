# Fits run on Dask distributed: see docs/long-runs.md.
kind: dask
address: null     # scheduler address, as in tcp://host:8786; null starts a local cluster
workers: null     # worker count of the local cluster; by default derived from CPUs and memory
time_limit: null  # timeout per fit, in seconds; a fit that times out is a failure
