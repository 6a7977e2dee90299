"""Support for compiled kernels: JIT and its cache, intrinsics, threads and random numbers."""
