#!/usr/bin/env python3
"""Gets the optical flow of each frame as a NumPy array."""

import numpy as np
from arrays import flow_array, samples

PIPELINE = """videotestsrc pattern=zone-plate kx2=12 ky2=12 horizontal-speed=2 num-buffers=3
    ! video/x-raw, format=GRAY8, width=161, height=121
    ! clopticalflow quality=fast display=none"""

for sample in samples(PIPELINE):
    flow = flow_array(sample.get_buffer())
    right, down = np.median(flow, axis=(0, 1))
    print(f"{flow.shape}: {right:.2f} right, {down:.2f} down")
