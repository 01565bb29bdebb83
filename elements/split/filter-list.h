/* The filters inside a clsplit or a clswitch: their caps, their settings and what they need. */
#pragma once

#include "gst/base/filter.h"
#include "gst/memory/import.h"

/* What the filters, as they are set for one frame, ask of whoever shares them out. */
typedef struct {
  gint reach;             /* rows of overlap, unless `whole` is set */
  gboolean reach_changed; /* that of some filter, since the frame before */
  guint depth;            /* this many frames bring an empty history up to date, unless `serial` */
  OclHistoryKind history;
  gboolean spreads;
  gboolean works; /* FALSE if all are neutral */

  /* NULL, or the name of a filter that needs whole frames, that needs all frames in turn, and
   * whose history cannot leave its device. */
  const char *whole, *serial, *immovable;
} Needs;

/* A frame and the settings for it. Counted and immutable. */
typedef struct {
  GstBuffer *buffer;
  GstVideoInfo info;
  GPtrArray *snapshots; /* GstCLSnapshot, one for each filter */
  Needs needs;
} Request;

Request *request_ref (Request *request);
void request_unref (Request *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Request, request_unref)

/* Returns a request that does not keep @request's buffer, which may be one of a camera's few. */
Request *request_copy (const Request *request);

/* Counted. Its elements never change, and the rest is for the streaming thread. */
typedef struct {
  GPtrArray *elements; /* the filters, and a capsfilter for any caps between them */
  GPtrArray *filters;  /* GstCLFilter */
  GArray *records;
} FilterList;

/* The elements become children of @parent, until filter_list_orphan (). */
FilterList *filter_list_new (const char *description, GstObject *parent, GError **error);
void filter_list_orphan (FilterList *list);

FilterList *filter_list_ref (FilterList *list);
void filter_list_unref (FilterList *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilterList, filter_list_unref)

/* Returns all that the other end could have while the pad of @direction has @caps. Any thread. */
GstCaps *filter_list_transform_caps (
    const FilterList *list, GstPadDirection direction, GstCaps *caps);

/* Returns the best output among @candidates for the input @caps, or empty caps. */
GstCaps *filter_list_choose_caps (const FilterList *list, GstCaps *caps, GstCaps *candidates);

gboolean filter_list_set_caps (FilterList *list, GstCaps *in, GstCaps *out);

/* Drops all that came from a stream. */
void filter_list_stop (FilterList *list);

/* Syncs the controllers to the buffer of @import, and finds the needs with no work for a device. */
Request *filter_list_make_request (
    FilterList *list, const GstCLImport *import, const GstSegment *segment, GError **error);
