"""Add two arrays and square the sum in place."""

import numpy as np

import cutwater as cw

values = np.zeros(1000)
values[:5] = 10.0

a, b = cw.asarray(values), cw.asarray(values)
c = a + b  # Nothing runs yet.
c **= 2
print(c.numpy()[:6], "on", c.device)
