/* A source of noise that costs next to nothing, so that a timing is the filters' own. */
#pragma once

#include "stream.h"

#include <gst/base/gstpushsrc.h>

G_DECLARE_FINAL_TYPE (BenchSource, bench_source, BENCH, SOURCE, GstPushSrc)

/* Gives frames of the fixed @caps. It takes a pool that is offered, as a camera does, unless
 * @work asks for ordinary memory, which is how software decoders behave. Unless it @always_writes,
 * a recycled buffer may hold an earlier result in place of the noise, which matters to a kernel
 * whose time depends on the picture. Returns a floating reference. */
GstElement *bench_source_new (GstCaps *caps, const BenchWork *work, gboolean always_writes);

/* Ends the stream once it has had @frames, which may be at once. From any thread. */
void bench_source_finish (BenchSource *source, guint frames);
