/* clfloenc, which is no filter: its output is not video. */
#pragma once

#include <gst/gst.h>

gboolean gst_cl_flo_enc_register (GstPlugin *plugin);
