"""The engine's array types, named by role."""

import numpy as np
from numpy.typing import NDArray

BinArray = NDArray[np.uint8]  # bin indices of binned features
QuantizedTargetArray = NDArray[np.uint8]  # targets in [0, 1], scaled to 0..255
QuantizedWeightArray = NDArray[np.int32]  # sample weights as positive integers
LeafIndexArray = NDArray[np.uint16]  # uint8 in prediction, up to depth 8
CodeArray = NDArray[np.int32]  # category codes; -1 is a category that training did not have
CombinationArray = NDArray[np.int32]  # sorted categorical feature indices, padded with -1
HashArray = NDArray[np.uint64]
PackedSumArray = NDArray[np.int64]  # two integer sums in the high and low bits of each element
IndexArray = NDArray[np.int64]
CountArray = NDArray[np.int64]  # int32 for `n_bins` and `n_categories` of `TrainingData`
# Numba checks every signed index for wraparound, so hot loops use unsigned indices.
UnsignedIndexArray = NDArray[np.uint32]
MaskArray = NDArray[np.bool_]
KernelFloatArray = NDArray[np.float32]  # scores, derivatives and weights inside kernels
FloatArray = NDArray[np.float64]  # inputs and outputs
RecordArray = NDArray[np.void]  # a structured array, or one record of it
