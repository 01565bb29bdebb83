#!/bin/sh
# Quinton's model of the visual pathway, in four panels: the input and the retina above, the on-off
# cells and the MT bank below.
#
#   retina-to-mt.sh OUTPUT.avi [INPUT]
#
# Without INPUT, a pattern of rings moves left by two pixels a frame.
set -eu

[ $# -eq 1 ] || [ $# -eq 2 ] || { echo "usage: $0 OUTPUT.avi [INPUT]" >&2; exit 2; }
output=$1
# Files travel as descriptors, so that no name has to survive the launch line's syntax.
if [ $# -eq 2 ]; then
  [ "$(realpath -m -- "$1")" != "$(realpath -m -- "$2")" ] ||
    { echo "$0: the output would overwrite the input" >&2; exit 2; }
  exec 3<"$2"
  source="filesrc location=/dev/fd/3 ! decodebin ! clcolorspace"
else
  source="videotestsrc pattern=zone-plate kx2=12 ky2=12 horizontal-speed=2 num-buffers=25"
fi

# shellcheck disable=SC2086 # the source is several words
gst-launch-1.0 -q \
  compositor name=panels background=black \
  sink_1::xpos=512 sink_2::ypos=512 sink_3::xpos=512 sink_3::ypos=512 \
  ! video/x-raw,format=I420 ! jpegenc ! avimux ! filesink location=/dev/fd/4 \
  $source ! video/x-raw,format=I420,width=512,height=512,pixel-aspect-ratio=1/1 ! tee name=input \
  input. ! queue ! panels.sink_0 \
  input. ! queue ! clretina ! tee name=retina \
  retina. ! queue ! panels.sink_1 \
  retina. ! queue ! clonoff ! tee name=onoff \
  onoff. ! queue ! panels.sink_2 \
  onoff. ! queue ! clmt display=color ! panels.sink_3 \
  4>"$output"
