/* The filters inside a container: their caps, their settings and what they need. */
#pragma once

#include "gst/base/filter.h"
#include "gst/memory/import.h"

/* What the filters, as they are set for one frame, need from the scheduler. */
typedef struct {
  gint reach;             /* rows of overlap, unless `whole` is set */
  gboolean reach_changed; /* some filter's reach differs from the frame before */
  guint depth;            /* this many frames bring an empty history up to date, unless `serial` */
  OclHistoryKind history;
  gboolean spreads; /* feedback crosses the edges of strips */
  gboolean works;   /* FALSE if all are neutral */

  /* Each is NULL, or the name of such a filter. */
  const char *whole;     /* it needs whole frames */
  const char *serial;    /* it needs its own result for the frame before */
  const char *immovable; /* its history cannot leave its device */
} Requirements;

/* A frame and the settings for it. Counted and immutable. */
typedef struct {
  GstBuffer *buffer;
  GstVideoInfo info;
  GPtrArray *snapshots; /* GstCLSnapshot, one for each filter */
  Requirements needs;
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
  GArray *records;     /* what is known of each filter from the frames so far */
} FilterList;

/* The elements become children of @parent, until filter_list_orphan (). */
FilterList *filter_list_new (const char *description, GstObject *parent, GError **error);
void filter_list_orphan (FilterList *list);

FilterList *filter_list_ref (FilterList *list);
void filter_list_unref (FilterList *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilterList, filter_list_unref)

/* Returns the name of a filter that looks ahead or changes the rate, or NULL. */
const char *filter_list_find_window (const FilterList *list);

/* Returns all that the other end could have while the pad of @direction has @caps. Any thread. */
GstCaps *filter_list_transform_caps (
    const FilterList *list, GstPadDirection direction, GstCaps *caps);

/* Returns the best output among @candidates for the input @caps, or empty caps. */
GstCaps *filter_list_choose_caps (const FilterList *list, GstCaps *caps, GstCaps *candidates);

gboolean filter_list_set_caps (FilterList *list, GstCaps *in, GstCaps *out);

/* As the functions of those names in config.h, for each filter. */
gboolean filter_list_sync (FilterList *list, GstClockTime timestamp, const GstSegment *segment);
GstEvent *filter_list_handle_event (FilterList *list, GstEvent *event);
gboolean filter_list_check_input (FilterList *list, GstCaps *in, GError **error);

/* Drops all that came from a stream. */
void filter_list_stop (FilterList *list);

/* Takes the snapshots for the buffer of @import, and finds the requirements by a dry run. */
Request *filter_list_make_request (
    FilterList *list, const GstCLImport *import, const GstSegment *segment, GError **error);
