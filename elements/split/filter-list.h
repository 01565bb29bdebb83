/* The filters inside a clsplit or a clswitch: their caps, their settings and what they need. */
#pragma once

#include "gst/base/filter-private.h"
#include "gst/memory/import.h"

/* What the filters, as they are set for one frame, ask of whoever shares them out. */
typedef struct {
  gint reach;             /* rows of overlap, unless `whole` is set */
  gboolean reach_changed; /* that of some filter, since the frame before */
  guint depth;            /* this many frames bring an empty history up to date, unless `serial` */
  OclHistory history;
  gboolean spreads;
  gboolean works; /* FALSE if all are neutral */

  /* NULL, or the name of a filter that needs whole frames, that needs all frames in turn, and
   * whose history cannot leave its device. */
  const char *whole, *serial, *rooted;
} Needs;

/* A frame and the settings for it. Counted and immutable. */
typedef struct {
  GstBuffer *buffer;
  GstVideoInfo info;
  GPtrArray *snapshots; /* GstCLSnapshot, one for each filter */
  Needs needs;
} Turn;

Turn *turn_ref (Turn *turn);
void turn_unref (Turn *turn);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Turn, turn_unref)

/* Returns a turn that does not keep @turn's buffer, which may be one of a camera's few. */
Turn *turn_copy (const Turn *turn);

/* Counted. Its elements never change, and the rest is for the streaming thread. */
typedef struct {
  GPtrArray *elements; /* the filters, and a capsfilter for any caps between them */
  GPtrArray *filters;  /* GstCLFilter */
  GArray *records;
} Sequence;

/* The elements become children of @parent, until sequence_orphan (). */
Sequence *sequence_new (const char *description, GstObject *parent, GError **error);
void sequence_orphan (Sequence *sequence);

Sequence *sequence_ref (Sequence *sequence);
void sequence_unref (Sequence *sequence);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sequence, sequence_unref)

/* Returns all that the other end could have while the pad of @direction has @caps. Any thread. */
GstCaps *sequence_transform_caps (
    const Sequence *sequence, GstPadDirection direction, GstCaps *caps);

/* Returns the best output among @candidates for the input @caps, or empty caps. */
GstCaps *sequence_choose_caps (const Sequence *sequence, GstCaps *caps, GstCaps *candidates);

gboolean sequence_set_caps (Sequence *sequence, GstCaps *in, GstCaps *out);

/* Drops all that came from a stream. */
void sequence_stop (Sequence *sequence);

/* Syncs the controllers to the buffer of @import, and finds the needs with no work for a device. */
Turn *sequence_take_turn (
    Sequence *sequence, const GstCLImport *import, const GstSegment *segment, GError **error);
