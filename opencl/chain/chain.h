/* What a filter adds its work to, once for each frame; that is one cycle. One thread at a time.
 * This header has the stages. See also call.h, history.h, cache.h and subchain.h.
 *
 * A chain keeps its first error, and after one all of its functions still return usable values and
 * launch nothing, so a filter checks for none. What they return is the chain's, until the cycle
 * ends. */
#pragma once

#include "opencl/fusion/frame.h"
#include "opencl/memory/transform.h"

/* All that one filter remembers from frame to frame on one device. */
typedef struct _OclChain OclChain;

/* Stages: lazy, and fused with those of the neighbours. */

/* The frame so far. */
OclFrame *ocl_chain_get_frame (const OclChain *chain);
const OclGeometry *ocl_chain_get_geometry (const OclChain *chain);

/* For a filter with several inputs, else NULL: an OclFrame for each pad, or NULL if it has none.
 * They have one size and as many fields, but any formats. The chain starts at the first frame. */
GPtrArray *ocl_chain_get_inputs (const OclChain *chain);

/* What the frame came in, for a filter that has asked its runner for that, else NULL. */
gpointer ocl_chain_get_carrier (const OclChain *chain);

/* Applies @stage to the frame so far. A neutral stage is left out, unless it has been active
 * before: then it stays in the program behind a flag, and a fade through neutral builds nothing. */
void ocl_chain_add (OclChain *chain, const OclStage *stage);

/* Returns what @stage makes of the frame so far, or of @frame. The frame so far stays as it is. */
OclFrame *ocl_chain_branch (OclChain *chain, const OclStage *stage);
OclFrame *ocl_chain_apply (OclChain *chain, OclFrame *frame, const OclStage *stage);

/* Says where the stages so far have put the pixels that they moved, so that regions of interest and
 * pointer events can follow. */
void ocl_chain_note_move (OclChain *chain, OclTransform move);

/* Says that they have taken the even rows of an interlaced frame to odd ones. */
void ocl_chain_note_field_swap (OclChain *chain);

/* Goes on from @frame. */
void ocl_chain_set_frame (OclChain *chain, OclFrame *frame);

void ocl_chain_fail (OclChain *chain, OclError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Whether this cycle is a dry run, which only asks what the filter needs: its frames have no
 * pixels. */
gboolean ocl_chain_is_dry (const OclChain *chain);

/* The name under which the profile reports this cycle's kernels, or NULL. */
const char *ocl_chain_get_owner (const OclChain *chain);

/* The frames may stand for a stream that is too much for the device: for larger pictures, and each
 * for several. All is zero for a stream that is never reduced. */
typedef struct {
  gint full_width, full_height;
  guint frames; /* of that stream, since the last cycle */
} OclDecimation;

OclDecimation ocl_chain_get_decimation (const OclChain *chain);

/* Strips: the input may be some rows of a taller picture, cut with an overlap. */

enum { OCL_REACH_ALL = G_MAXINT32 };

/* No result depends on rows that are more than @rows rows of its field away, in this frame or a
 * remembered one. Without this, a filter that does more than map pixels cannot run on strips. */
void ocl_chain_set_reach (OclChain *chain, gint rows);

typedef struct {
  gint first_row, full_height;
} OclStrip;

OclStrip ocl_chain_get_strip (const OclChain *chain);
