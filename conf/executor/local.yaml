# Fits run in worker processes on this machine.
kind: local
workers: null     # by default derived from CPUs and memory; 0 runs fits in the calling process
time_limit: null  # timeout per fit, in seconds; a fit that times out is a failure
