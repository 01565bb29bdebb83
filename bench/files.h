/* The files that some rows read, ours and the peers': a colour table and a logo. */
#pragma once

#include <gst/gst.h>

/* In a chain, these elements get their files from bench_files_provide (). */
#define BENCH_LUT "cllut reload=false name=bench-lut"
#define BENCH_LOGO "cloverlay x=-40 y=40 name=bench-logo"

/* An everyday job, which should take at most two launches. */
#define BENCH_FINISHING_CHAIN \
  "clcrop left=16 ! clflip video-direction=horiz ! " BENCH_LUT " ! " BENCH_LOGO

/* Writes a .cube file of 33 entries a side. */
gboolean bench_lut_write (const char *path, GError **error);

/* Writes the files that @pipeline needs. They are removed when the result is freed. */
GPtrArray *bench_files_provide (GstElement *pipeline, GError **error);
