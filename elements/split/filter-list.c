/* The filters inside a container: their caps, their settings and what they need. */
#include "filter-list.h"

#include "gst/base/format-watch.h"
#include "gst/parse/description.h"

/* What is known of a filter from the frames so far. */
typedef struct {
  OclChain *scratch; /* for dry runs */
  gint reach;
  guint deepest; /* the greatest depth so far: after it is lowered, older results are still in the
                    history */
} Record;

Request *
request_ref (Request *request)
{
  return g_atomic_rc_box_acquire (request);
}

static void
request_clear (gpointer data)
{
  Request *request = data;

  gst_buffer_unref (request->buffer);
  g_ptr_array_unref (request->snapshots);
}

void
request_unref (Request *request)
{
  g_atomic_rc_box_release_full (request, request_clear);
}

Request *
request_copy (const Request *request)
{
  GstBuffer *buffer = gst_buffer_copy_deep (request->buffer);
  Request *copy = g_atomic_rc_box_dup (sizeof *request, (Request *) request);
  GstMeta *parent;

  while (buffer && (parent = gst_buffer_get_meta (buffer, GST_PARENT_BUFFER_META_API_TYPE)))
    gst_buffer_remove_meta (buffer, parent);
  /* A buffer that cannot be copied cannot be read either, and the worker that tries will say so. */
  copy->buffer = buffer ? buffer : gst_buffer_ref (request->buffer);
  g_ptr_array_ref (copy->snapshots);
  return copy;
}

static GstCLConfig *
get_config (gpointer filter)
{
  return &GST_CL_FILTER (filter)->runner.config;
}

static const char *
get_kind (gpointer element)
{
  return GST_OBJECT_NAME (gst_element_get_factory (element));
}

static gboolean
check_format (GstElement *capsfilter, GError **error)
{
  g_autoptr (GstCaps) caps = NULL;
  const char *format;

  g_object_get (capsfilter, "caps", &caps, NULL);
  format = gst_cl_caps_get_foreign_format (caps);
  if (format)
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The video format %s is not supported. Add videoconvert after this element.", format);
  return !format;
}

static gboolean
check_element (const GPtrArray *elements, guint index, GError **error)
{
  GstElement *element = elements->pdata[index];

  if (!GST_CL_IS_FILTER (element) && !g_str_equal (get_kind (element), "capsfilter"))
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s is not an OpenCL filter with one input and one output. Put it before or after this "
        "element.",
        get_kind (element));
  else if (GST_CL_IS_FILTER (element) && gst_cl_filter_info_gives_data (get_config (element)->info))
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "%s gives no video. Put it after this element.",
        get_kind (element));
  else if (GST_CL_IS_FILTER (element) && GST_CL_FILTER (element)->runner.sharing.device)
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s cannot have a device of its own here. Choose the device on this element instead.",
        get_kind (element));
  else if (!GST_CL_IS_FILTER (element) && !check_format (element, error))
    return FALSE;
  for (guint i = 0; i < index && !*error; i++) {
    if (g_str_equal (GST_OBJECT_NAME (elements->pdata[i]), GST_OBJECT_NAME (element)))
      g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "Two filters are named \"%s\". Rename one.",
          GST_OBJECT_NAME (element));
  }
  return !*error;
}

static gboolean
is_filter (gconstpointer element, gconstpointer unused)
{
  return GST_CL_IS_FILTER (element);
}

FilterList *
filter_list_new (const char *description, GstObject *parent, GError **error)
{
  g_autoptr (GPtrArray) elements = gst_cl_description_parse (description, error);
  FilterList *list;

  for (guint i = 0; elements && i < elements->len; i++) {
    if (!check_element (elements, i, error))
      return NULL;
  }
  if (!elements)
    return NULL;
  if (!g_ptr_array_find_with_equal_func (elements, NULL, is_filter, NULL)) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The description has only caps. Put clcolorspace before them.");
    return NULL;
  }
  list = g_atomic_rc_box_new (FilterList);
  *list = (FilterList){ g_ptr_array_ref (elements), g_ptr_array_new (),
    g_array_new (FALSE, TRUE, sizeof (Record)) };
  for (guint i = 0; i < elements->len; i++) {
    gst_object_set_parent (elements->pdata[i], parent);
    if (GST_CL_IS_FILTER (elements->pdata[i]))
      g_ptr_array_add (list->filters, elements->pdata[i]);
  }
  g_array_set_size (list->records, list->filters->len);
  return list;
}

void
filter_list_orphan (FilterList *list)
{
  for (guint i = 0; i < list->elements->len; i++) {
    gst_element_set_bus (list->elements->pdata[i], NULL);
    gst_object_unparent (list->elements->pdata[i]);
  }
}

FilterList *
filter_list_ref (FilterList *list)
{
  return g_atomic_rc_box_acquire (list);
}

static void
filter_list_clear (gpointer data)
{
  FilterList *list = data;

  g_array_unref (list->records);
  g_ptr_array_unref (list->filters);
  g_ptr_array_unref (list->elements);
}

void
filter_list_unref (FilterList *list)
{
  g_atomic_rc_box_release_full (list, filter_list_clear);
}

void
filter_list_stop (FilterList *list)
{
  for (guint i = 0; i < list->filters->len; i++) {
    Record *record = &g_array_index (list->records, Record, i);

    g_clear_pointer (&record->scratch, ocl_chain_free);
    *record = (Record){ NULL };
    gst_cl_config_stop (get_config (list->filters->pdata[i]));
  }
}

const char *
filter_list_find_window (const FilterList *list)
{
  for (guint i = 0; i < list->filters->len; i++) {
    if (get_config (list->filters->pdata[i])->info->window)
      return get_kind (list->filters->pdata[i]);
  }
  return NULL;
}

static const GstCLConverter *
get_converter (gpointer element)
{
  return GST_CL_IS_FILTER (element) ? get_config (element)->info->converter : NULL;
}

/* Takes the @caps of the pad of @direction, and returns what could be on the other side of
 * @element. */
static GstCaps *
pass_caps (GstElement *element, GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GstCaps) near = caps;
  g_autoptr (GstCaps) far = NULL;
  g_autoptr (GstCaps) allowed = NULL;

  if (GST_CL_IS_FILTER (element))
    return gst_cl_config_transform_caps (get_config (element), direction, near);
  g_object_get (element, "caps", &allowed, NULL);
  far = gst_caps_is_any (allowed) ? gst_caps_ref (allowed) : gst_cl_format_in_any_memory (allowed);
  return gst_caps_intersect_full (near, far, GST_CAPS_INTERSECT_FIRST);
}

/* What could come out of element @index, if the last one gives @caps. */
static GstCaps *
pass_caps_back (const FilterList *list, gint index, GstCaps *caps)
{
  caps = gst_cl_format_in_any_memory (caps);
  for (gint i = (gint) list->elements->len - 1; i > index; i--)
    caps = pass_caps (list->elements->pdata[i], GST_PAD_SRC, caps);
  return caps;
}

GstCaps *
filter_list_transform_caps (const FilterList *list, GstPadDirection direction, GstCaps *caps)
{
  if (direction == GST_PAD_SRC)
    return pass_caps_back (list, -1, caps);
  caps = gst_cl_format_in_any_memory (caps);
  for (guint i = 0; i < list->elements->len; i++)
    caps = pass_caps (list->elements->pdata[i], GST_PAD_SINK, caps);
  return caps;
}

/* Returns the caps that element @index makes of @in, on the way to one of @outputs, or NULL. */
static GstCaps *
choose_step (const FilterList *list, guint index, GstCaps *in, GstCaps *outputs)
{
  GstElement *element = list->elements->pdata[index];
  g_autoptr (GstCaps) all = NULL;
  g_autoptr (GstCaps) widened = NULL;
  g_autoptr (GstCaps) possible = NULL;
  g_autoptr (GstCaps) wanted = NULL;
  g_autoptr (GstCaps) candidates = NULL;

  if (!get_converter (element))
    return gst_caps_ref (in);
  /* As on a real pad, the template fills in what the caps between two filters leave open. */
  all = gst_pad_get_pad_template_caps (GST_BASE_TRANSFORM_SRC_PAD (element));
  widened = pass_caps (element, GST_PAD_SINK, gst_caps_ref (in));
  possible = gst_caps_intersect_full (widened, all, GST_CAPS_INTERSECT_FIRST);
  wanted = pass_caps_back (list, (gint) index, outputs);
  candidates = gst_caps_intersect_full (wanted, possible, GST_CAPS_INTERSECT_FIRST);
  return gst_caps_is_empty (candidates)
      ? NULL
      : gst_cl_config_choose_caps (get_config (element), GST_PAD_SINK, in, candidates);
}

/* Returns the last caps, or NULL. */
static GstCaps *
choose_all (const FilterList *list, GstCaps *in, GstCaps *outputs, gboolean sets_sides)
{
  GstCaps *caps = gst_caps_ref (in);

  for (guint i = 0; caps && i < list->elements->len; i++) {
    g_autoptr (GstCaps) from = caps;

    caps = choose_step (list, i, from, outputs);
    if (caps && !gst_caps_is_fixed (caps))
      gst_clear_caps (&caps);
    if (caps && sets_sides && GST_CL_IS_FILTER (list->elements->pdata[i]))
      gst_cl_config_set_caps (get_config (list->elements->pdata[i]), from, caps);
  }
  return caps;
}

GstCaps *
filter_list_choose_caps (const FilterList *list, GstCaps *caps, GstCaps *candidates)
{
  g_autoptr (GstCaps) chosen = choose_all (list, caps, candidates, FALSE);
  g_autoptr (GstCaps) either =
      chosen ? gst_cl_format_in_any_memory (chosen) : gst_caps_new_empty ();
  GstCaps *fitting = gst_caps_intersect_full (either, candidates, GST_CAPS_INTERSECT_FIRST);

  return gst_caps_is_empty (fitting) ? fitting : gst_caps_fixate (fitting);
}

gboolean
filter_list_set_caps (FilterList *list, GstCaps *in, GstCaps *out)
{
  g_autoptr (GstCaps) last = choose_all (list, in, out, TRUE);

  return last != NULL;
}

static void
add_requirements (Requirements *needs, Record *record, const GstCLFilterInfo *info,
    const OclOutcome *outcome, gboolean is_last)
{
  const OclGeometry *geometry = ocl_frame_get_geometry (outcome->frame);
  /* A meta that holds a frame is void once a later filter has changed the pixels. */
  gboolean by_products = outcome->products->len > 0 || (info->attach && is_last);

  /* The reach is rounded up to whole blocks of chroma, since one wrong row spoils its block. */
  if (outcome->reach < OCL_MAX_SIDE && !by_products && outcome->history <= OCL_HISTORY_ROWS)
    needs->reach =
        MIN (needs->reach + GST_ROUND_UP_2 (outcome->reach) * geometry->fields, OCL_MAX_SIDE);
  else
    needs->whole = info->name;
  if (outcome->stateful)
    needs->serial = info->name;
  if (outcome->history == OCL_HISTORY_STATE)
    needs->immovable = info->name;
  needs->reach_changed |= outcome->reach != record->reach;
  record->reach = outcome->reach;
  record->deepest = MAX (record->deepest, outcome->depth);
  needs->depth += record->deepest;
  needs->history = MAX (needs->history, outcome->history);
  needs->spreads |= outcome->spreads;
  needs->works |= outcome->reads_input || info->attach;
}

Request *
filter_list_make_request (
    FilterList *list, const GstCLImport *import, const GstSegment *segment, GError **error)
{
  g_autoptr (Request) request = g_atomic_rc_box_new0 (Request);
  g_autoptr (OclFrame) frame = ocl_frame_ref (import->frame);

  request->buffer = gst_buffer_ref (import->buffer);
  request->info = *import->info;
  request->snapshots = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_snapshot_unref);
  for (guint i = 0; i < list->filters->len; i++) {
    Record *record = &g_array_index (list->records, Record, i);
    OclChainInput input = { frame, .dry = TRUE };
    g_auto (OclOutcome) outcome = { NULL };
    GstCLSnapshot *snapshot;

    if (!record->scratch)
      record->scratch = ocl_chain_new ();
    snapshot = gst_cl_config_take_snapshot (get_config (list->filters->pdata[i]),
        GST_BUFFER_PTS (import->buffer), segment, record->scratch, &input, error);
    if (!snapshot)
      return NULL;
    g_ptr_array_add (request->snapshots, snapshot);
    if (!gst_cl_snapshot_describe (snapshot, record->scratch, &input, &outcome, error))
      return NULL;
    request->needs.works |= snapshot->observer != NULL;
    add_requirements (
        &request->needs, record, snapshot->info, &outcome, i + 1 == list->filters->len);
    ocl_frame_unref (frame);
    frame = ocl_frame_ref (outcome.frame);
  }
  return g_steal_pointer (&request);
}

gboolean
filter_list_sync (FilterList *list, GstClockTime timestamp, const GstSegment *segment)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < list->filters->len; i++)
    changed |= gst_cl_config_sync (get_config (list->filters->pdata[i]), timestamp, segment);
  return changed;
}

GstEvent *
filter_list_handle_event (FilterList *list, GstEvent *event)
{
  for (guint i = 0; i < list->filters->len; i++)
    event = gst_cl_config_handle_event (get_config (list->filters->pdata[i]), event);
  return event;
}

gboolean
filter_list_check_input (FilterList *list, GstCaps *in, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_ref (in);

  /* Past a filter that may give several caps, negotiation finds those that work. */
  for (guint i = 0; i < list->elements->len && gst_caps_is_fixed (caps); i++) {
    GstElement *element = list->elements->pdata[i];

    if (GST_CL_IS_FILTER (element) &&
        !gst_cl_config_check_input (get_config (element), caps, error))
      return FALSE;
    caps = gst_caps_make_writable (pass_caps (element, GST_PAD_SINK, caps));
    gst_caps_set_features_simple (caps, NULL);
    caps = gst_caps_simplify (caps);
  }
  return TRUE;
}
