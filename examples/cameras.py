#!/usr/bin/python3
"""Shows live cameras as a mosaic, with a red box around all that moves."""

import argparse
import math
import signal
import sys
from typing import Any

import gi

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import GLib, Gst, GstVideo

LINE_PIXELS = 2

# The tee has no queues, so a frame's boxes are known by the time that it is drawn on.
PIPELINE = """clcompositor name=mosaic background=black latency=100000000
    ! video/x-raw,format=NV12,width={width},height={height},framerate=25/1 ! tee name=both
    both.src_0 ! clbackground ! clmorphology operation=open
        ! clregions min-area=50 max-regions=32 attach=true post-messages=false
        ! fakesink name=regions signal-handoffs=true async=false
    both.src_1 ! overlaycomposition name=boxes ! cloverlay ! queue ! {output}"""


class Boxes:
    """Takes each frame's regions from the mask, and gives their outlines as overlays."""

    def __init__(self) -> None:
        self.lines: list[tuple[int, int, int, int]] = []
        self.red = Gst.Buffer.new_wrapped(bytes([0, 0, 255, 255]))
        GstVideo.buffer_add_video_meta(self.red, 0, GstVideo.VideoFormat.BGRA, 1, 1)

    def take(self, _sink: Any, mask: Any, _pad: Any) -> None:
        self.lines, index = [], 0
        while box := GstVideo.buffer_get_video_region_of_interest_meta_id(mask, index):
            for y in box.y - LINE_PIXELS, box.y + box.h:
                self.lines.append((box.x - LINE_PIXELS, y, box.w + 2 * LINE_PIXELS, LINE_PIXELS))
            for x in box.x - LINE_PIXELS, box.x + box.w:
                self.lines.append((x, box.y, LINE_PIXELS, box.h))
            index += 1

    def draw(self, _element: Any, _sample: Any) -> Any:
        composition = GstVideo.VideoOverlayComposition.new(None)
        for line in self.lines:
            composition.add_rectangle(GstVideo.VideoOverlayRectangle.new_raw(self.red, *line, 0))
        return composition


def build(cameras: list[str], width: int, height: int, output: str) -> Any:
    """@width and @height are those of a tile."""
    columns = math.ceil(math.sqrt(len(cameras)))
    rows = math.ceil(len(cameras) / columns)
    size = {"width": columns * width, "height": rows * height}
    line = PIPELINE.format(**size, output=output)
    for index, camera in enumerate(cameras):
        line += f" {camera} ! queue max-size-buffers=4 leaky=downstream ! mosaic.sink_{index}"
    pipeline = Gst.parse_launch_full(line, None, Gst.ParseFlags.FATAL_ERRORS)
    for index in range(len(cameras)):
        pad = pipeline.get_by_name("mosaic").get_static_pad(f"sink_{index}")
        row, column = divmod(index, columns)
        pad.set_properties(xpos=column * width, ypos=row * height, width=width, height=height)
        Gst.util_set_object_arg(pad, "sizing-policy", "keep-aspect-ratio")
    boxes = Boxes()
    pipeline.get_by_name("regions").connect("handoff", boxes.take)
    pipeline.get_by_name("boxes").connect("draw", boxes.draw)
    return pipeline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cameras", nargs="+", help="the start of a launch line for each")
    parser.add_argument("--tile", nargs=2, type=int, default=(640, 360), metavar=("W", "H"))
    parser.add_argument("--output", default="videoconvert ! autovideosink", help="its end")
    options = parser.parse_args()

    Gst.init(None)
    try:
        pipeline = build(options.cameras, options.tile[0], options.tile[1], options.output)
    except GLib.Error as error:
        sys.exit(error.message)
    # Ctrl-C ends the streams, so that a file is finished.
    signal.signal(signal.SIGINT, lambda *_: pipeline.send_event(Gst.Event.new_eos()))
    pipeline.set_state(Gst.State.PLAYING)
    ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
    while not (message := pipeline.get_bus().timed_pop_filtered(Gst.SECOND // 10, ends)):
        pass
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    main()
