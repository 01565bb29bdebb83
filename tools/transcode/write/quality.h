/* Sets up each of libavcodec's video encoders for constant quality. */
#pragma once

#include "tools/transcode/av/av.h"

/* Sets @codec, which has its size and rate and is not yet open, to @quality from 0 to 100. It also
 * gets the HDR10 metadata of @caps, if it can put that into the stream. */
void tool_quality_configure (AVCodecContext *codec, int quality, const GstCaps *caps);
