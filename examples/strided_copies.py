"""Copy between layouts. Each copy is one launch, whose arguments carry the shapes and strides."""

import numpy as np

import cutwater as cw

tensor = cw.asarray(np.arange(24, dtype=np.float32).reshape(2, 3, 4))
dense = cw.asarray(np.zeros(10, np.float32))
narrow = cw.asarray(np.zeros((3, 3), np.float32))

# A sliced, transposed view that starts at element 17 goes into a dense buffer at element 2.
view = tensor[1, 1:, 1:].T
dense[2:8].reshape(view.shape)[...] = view
print(dense.numpy())

# A block of 2 x 2 goes from rows that are 4 elements apart to rows that are 3 apart.
cw.copy2d(narrow, tensor, 2, 2, dst_stride=3, src_stride=4, dst_offset=4, src_offset=1)
print(narrow.numpy().ravel())

print(cw.stats().launches, "launches on", tensor.device)
