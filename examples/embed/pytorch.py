#!/usr/bin/env python3
"""Gives each frame to PyTorch as a tensor on the GPU, without reading it back to the host."""

import gi
import torch

gi.require_versions({"Gst": "1.0", "GstCL": "1.0"})
from gi.repository import Gst, GstCL

PIPELINE = """videotestsrc pattern=solid-color foreground-color=0xffff8000 num-buffers=3
    ! video/x-raw, format=RGB, width=640, height=360
    ! cltensor width=224 height=224 fit=stretch ! appsink name=sink sync=false"""

Gst.init(None)
pipeline = Gst.parse_launch(PIPELINE)
pipeline.set_state(Gst.State.PLAYING)
tensor = torch.empty((3, 224, 224), device="cuda")
while sample := pipeline.get_by_name("sink").emit("try-pull-sample", 60 * Gst.SECOND):
    GstCL.buffer_copy_to_cuda(sample.get_buffer(), tensor.data_ptr(), tensor.nbytes)
    red, green, blue = tensor.mean(dim=(1, 2)).tolist()
    print(f"red {red:.2f}, green {green:.2f}, blue {blue:.2f}")
message = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
pipeline.set_state(Gst.State.NULL)
if message:
    raise SystemExit(message.parse_error()[0].message)
