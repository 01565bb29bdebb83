/* The element "sidebyside": joins two versions of one video into one of twice the width. */
#pragma once

#include <gst/gst.h>

/* Its pads "left" and "right" take I420 of the same even size. Unlike compositor it pairs frames
 * by their order, so their number and times stay as they were, at a variable frame rate too. */
GST_ELEMENT_REGISTER_DECLARE (sidebyside);
