#!/usr/bin/env python3
"""Gets filtered frames of an odd width, and the frame before each, as NumPy arrays."""

from arrays import GstCL, frame_array, samples

PIPELINE = """videotestsrc pattern=bar horizontal-speed=3 num-buffers=3
    ! video/x-raw, format=RGB, width=161, height=121 ! clgamma gamma=2 ! clhistory"""

for sample in samples(PIPELINE):
    frame = frame_array(sample.get_buffer(), sample.get_caps())
    before = frame_array(GstCL.buffer_get_past(sample.get_buffer(), 1), sample.get_caps())
    changed = (frame != before).any(axis=(0, 2)).sum()
    print(f"{frame.shape}: {changed} columns changed")
