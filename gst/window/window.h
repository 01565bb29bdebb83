/* What the author of a window filter writes and calls. Such a filter makes its outputs from a
 * window of inputs around the current one, so it may look ahead or change the frame rate.
 *
 * It is a GstCLFilterInfo with a `window` in place of a `describe`. For each input the base class
 * calls `plan` and `analyse`. Once enough later inputs have come, or none will, it calls `describe`
 * for each output that falls within that input. It sees to timestamps, latency, events and QoS.
 *
 * A window never reaches across a break: a flush, a segment, new caps, a gap, a discontinuity, a
 * jump in the timestamps, or another plan. The frames between two breaks are a run. Both chains
 * forget their history as a run ends. Cuts in the picture are the filter's to find.
 *
 * All is in playing order, so in reverse "ahead" is earlier in the stream, and a frame's fields
 * come last to first. */
#pragma once

#include "gst/settings/filter-info.h"

enum { GST_CL_WINDOW_MAX_REACH = 1024, GST_CL_WINDOW_SLOTS = 8 };

/* Where the outputs fall. Any pace but the first needs a converter: see rate-caps.h. */
typedef enum {
  GST_CL_PACE_FRAMES, /* one for each input, with its timestamps */
  GST_CL_PACE_FIELDS, /* one every `half_fields` halves of a field */
  GST_CL_PACE_CLOCK,  /* at the output caps' rate, wherever that falls among the inputs */
} GstCLPace;

/* What a filter needs. Zeros are one output for each input, from that input alone. */
typedef struct {
  guint behind, ahead; /* inputs that `describe` reads before and after the current one */
  GstCLPace pace;
  guint half_fields;

  /* Frames come as progressive pictures, with their fields woven, and a run may mix interlaced and
   * progressive ones. The output must then be progressive, or an input as it is. Without this, an
   * interlaced frame has two fields, as for any filter, and a change of interlacing is a break. */
  gboolean weaves;
  gboolean all_interlaced;        /* whatever the caps and the flags say */
  GstVideoFieldOrder field_order; /* if known, it overrides the stream's */

  /* Another value starts another run. Give it all that changes which results are kept. */
  guint variant;

  /* There is nothing to do: each input goes on at once, and no hook is called. */
  gboolean passes;
} GstCLWindowPlan;

/* One input. */
typedef struct {
  OclFrame *frame;
  guint64 number; /* in its run, from 0 */
  double seconds; /* of the stream from the run's first frame; made up if timestamps are missing */
  guint n_fields; /* that it is shown for: 2, or by its flags 1 or 3, which alternate */
  gboolean interlaced;
  gboolean top_first;
} GstCLWindowFrame;

typedef struct {
  GstCLWindowPlan plan;

  /* The offsets from the current input that there are frames for. At the ends of a run they fall
   * short of the plan. In `analyse`, `last` is 0, and `first` is as far back as -(behind + ahead).
   */
  gint first, last;

  /* In `describe`, where the output is: at a field of the current input, and `phase`, from 0 to
   * below 1, of the way to the next field. At the clock's pace a progressive frame counts as one
   * field. A phase of exactly 0 is the field's own time. */
  guint field;
  double phase;

  /* `describe` may set this, to ask an encoder downstream to start a group of pictures here. */
  gboolean forces_key_unit;

  /* Private. */
  GPtrArray *slots;
  guint current;
} GstCLWindow;

/* Both `analyse` and `describe` get the settings that were in force as the current input arrived,
 * or what the info's `plan` made of them. Each has a chain of its own, which starts at that input.
 */
struct GstCLWindowInfo {
  /* From a @live source, look ahead only as far as a property asks or the job cannot do without. */
  GstCLWindowPlan (*plan) (gconstpointer settings, const GstVideoInfo *input, gboolean live);

  /* Optional: runs once for each input, in order, as it arrives, and keeps its results in the
   * window. Recursion belongs here. The chain's frame and products are dropped. */
  void (*analyse) (gconstpointer snapshot, GstCLWindow *window, OclChain *chain);

  /* Makes one output, whose last stages fuse with the next filters'. It is not called for an output
   * that would be late, so work that only outputs need is best done here, and kept if several share
   * it. Products go to the info's `attach` and `report`, with the output's timestamp. */
  void (*describe) (gconstpointer snapshot, GstCLWindow *window, OclChain *chain);

  /* Optional, at the clock's pace: how many seconds of input make one of output. */
  double (*get_speed) (gconstpointer settings);
};

/* Returns the input at @offset from the current one, or NULL if the window has none. */
const GstCLWindowFrame *gst_cl_window_get (const GstCLWindow *window, gint offset);

/* Returns its picture, or else that of the nearest input that there is. */
OclFrame *gst_cl_window_get_nearest (const GstCLWindow *window, gint offset);

/* Results beside the input at @offset, each under a @slot number below GST_CL_WINDOW_SLOTS. They go
 * when that input leaves the window, or when others or NULL take their place, so what was recalled
 * from a slot is invalid once that slot is set. Frames and buffers get a reference, and count
 * towards the memory that the window must fit in; @data is taken over. Recalling gives NULL if
 * there is no such input or result. */
void gst_cl_window_keep_frame (GstCLWindow *window, gint offset, guint slot, OclFrame *frame);
void gst_cl_window_keep_buffer (GstCLWindow *window, gint offset, guint slot, OclBuffer *buffer);
void gst_cl_window_keep_data (
    GstCLWindow *window, gint offset, guint slot, gpointer data, GDestroyNotify free_data);
gpointer gst_cl_window_recall (const GstCLWindow *window, gint offset, guint slot);

/* The whole number of frames that is nearest to @seconds of @input, for a plan. */
guint gst_cl_count_frames (const GstVideoInfo *input, double seconds);
