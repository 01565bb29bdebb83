"""Frames and their flow as NumPy arrays, at any width."""

from collections.abc import Iterator

import gi
import numpy as np

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0", "GstCL": "1.0"})
from gi.repository import Gst, GstCL, GstVideo


def samples(description: str) -> Iterator[Gst.Sample]:
    """Plays a launch line into an appsink."""
    Gst.init([])
    pipeline = Gst.parse_launch(f"{description} ! appsink name=sink sync=false max-buffers=4")
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", 100 * Gst.MSECOND):
                yield sample
            elif message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise message.parse_error()[0]
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def download(buffer: Gst.Buffer) -> bytes:
    data = buffer.extract_dup(0, buffer.get_size())
    if len(data) != buffer.get_size():
        raise OSError("the device has failed")
    return data


def frame_array(buffer: Gst.Buffer, caps: Gst.Caps) -> np.ndarray:
    """A frame of GRAY8, RGB, RGBA or the like, as rows x columns x channels.

    GStreamer pads each row to a multiple of 4 bytes, so the bytes cannot simply be reshaped.
    """
    info = GstVideo.VideoInfo.new_from_caps(caps)
    channels = info.finfo.pixel_stride[0]
    return np.ndarray(
        (info.height, info.width, channels),
        np.uint8,
        download(buffer),
        strides=(info.stride[0], channels, 1),
    )


def flow_array(buffer: Gst.Buffer) -> np.ndarray:
    """How far each pixel moved, as rows x columns x (right, down)."""
    vectors, width, height = GstCL.buffer_get_flow(buffer)
    if vectors is None:
        raise ValueError("the frame has no flow: add clopticalflow")
    return np.frombuffer(download(vectors), np.float32).reshape(height, width, 2)
