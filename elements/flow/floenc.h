/* Registers clfloenc, which cannot use the filter base class since its output is not video. */
#pragma once

#include <gst/gst.h>

gboolean gst_cl_flo_enc_register (GstPlugin *plugin);
