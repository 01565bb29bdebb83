/* clregions: finds the connected regions of a mask on the device, and reports their boxes. */
#include "elements/elements.h"

#include "opencl/ops/plane.h"

#include "regions.cl.h"

/* As in regions.cl. */
enum { TILE_SIDE = 32, TILE_PARTS = 256, AREA_CLASSES = 32 };

typedef struct {
  gint32 left, top, right, bottom; /* the first and last columns and rows */
  guint32 area;
} Box;

typedef struct {
  guint32 n_boxes, n_regions;
  guint32 classes[AREA_CLASSES];
  Box boxes[];
} List;

typedef struct {
  int min_area, max_regions;
  gboolean post_messages, attach;
} Settings;

static const GstCLProperty properties[] = {
  { "min-area", "Regions of fewer pixels are left out", GST_CL_INT (Settings, min_area), .min = 1,
      .max = G_MAXINT, .initial = 1 },
  { "max-regions", "If a frame has more regions than this, the smaller ones are left out",
      GST_CL_INT (Settings, max_regions), .min = 1, .max = 65536, .initial = 4096 },
  { "post-messages", "Posts each frame's boxes as an element message",
      GST_CL_BOOLEAN (Settings, post_messages), .initial = TRUE },
  { "attach", "Adds the boxes to each frame as regions of interest, and so waits for the device",
      GST_CL_BOOLEAN (Settings, attach) },
  { NULL },
};

/* Returns a List. */
static OclBuffer *
find_regions (OclChain *chain, const Settings *settings)
{
  OclPlanes luma = ocl_planes_of_luma (chain);
  OclLevels levels = ocl_geometry_get_levels (&luma.geometry);

  luma.geometry.fields = 1; /* a region is of the whole frame */

  OclPlane plane = ocl_planes_get (&luma, 0);
  cl_int across = ocl_count_pieces (plane.extent.width, TILE_SIDE);
  cl_int down = ocl_count_pieces (plane.extent.height, TILE_SIDE), tiles = across * down;
  OclBuffer *counts = ocl_chain_new_buffer (chain, tiles * sizeof (cl_int));
  OclBuffer *edges = ocl_chain_new_buffer (chain, (gsize) tiles * 4 * TILE_SIDE * sizeof (cl_int));
  OclBuffer *parents = ocl_chain_new_buffer (chain, (gsize) tiles * TILE_PARTS * sizeof (cl_int));
  OclBuffer *boxes = ocl_chain_new_buffer (chain, (gsize) tiles * TILE_PARTS * sizeof (Box));
  OclBuffer *list =
      ocl_chain_new_buffer (chain, sizeof (List) + settings->max_regions * sizeof (Box));
  OclCall call = ocl_plane_describe_call (chain, regions_cl, "label_tiles", &plane,
      ocl_chain_get_limits (chain).gpu_shape ? 4 / plane.sample_bytes : 8, TILE_SIDE);
  gsize items = call.group[0];

  ocl_plane_call (chain, &call, across * items, down, ocl_reads_plane (&plane),
      ocl_value (cl_float, (float) (levels.black + levels.span / 2)), ocl_writes (counts),
      ocl_writes (edges), ocl_writes (parents), ocl_writes (boxes), ocl_writes (list));
  call.kernel = "join_tiles";
  ocl_plane_call (
      chain, &call, across * items, 2 * (gsize) down, ocl_reads (edges), ocl_writes (parents));
  call.kernel = "gather_boxes";
  ocl_plane_call (
      chain, &call, tiles * items, 1, ocl_reads (counts), ocl_reads (parents), ocl_writes (boxes));
  call.kernel = "count_regions";
  ocl_plane_call (chain, &call, tiles * items, 1, ocl_reads (counts), ocl_reads (parents),
      ocl_reads (boxes), ocl_value (cl_uint, settings->min_area), ocl_writes (list));
  call.kernel = "list_regions";
  ocl_plane_call (chain, &call, (tiles + 1) * items, 1, ocl_reads (counts), ocl_reads (parents),
      ocl_reads (boxes), ocl_value (cl_uint, settings->min_area), ocl_writes (list),
      ocl_value (cl_uint, settings->max_regions));
  return list;
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  g_autoptr (GBytes) detail = g_bytes_new (settings, sizeof *settings);

  if (settings->post_messages || settings->attach)
    ocl_chain_publish (chain, find_regions (chain, settings), detail);
}

/* In reading order. */
static gint
compare_boxes (gconstpointer first, gconstpointer second)
{
  const Box *a = first, *b = second;
  const gint32 differences[] = { a->top - b->top, a->left - b->left, a->bottom - b->bottom,
    a->right - b->right };

  for (guint i = 0; i < G_N_ELEMENTS (differences); i++) {
    if (differences[i])
      return differences[i];
  }
  return (a->area > b->area) - (a->area < b->area);
}

/* The device lists them in any order. */
static GArray *
sort_boxes (const List *list)
{
  GArray *boxes =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (Box)), list->boxes, list->n_boxes);

  g_array_sort (boxes, compare_boxes);
  return boxes;
}

static void
append_box (GValue *array, const Box *box)
{
  const gint numbers[] = { box->left, box->top, box->right - box->left + 1,
    box->bottom - box->top + 1, (gint) box->area };
  GValue entry = G_VALUE_INIT;

  gst_value_array_init (&entry, G_N_ELEMENTS (numbers));
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    GValue number = G_VALUE_INIT;

    g_value_set_int (g_value_init (&number, G_TYPE_INT), numbers[i]);
    gst_value_array_append_and_take_value (&entry, &number);
  }
  gst_value_array_append_and_take_value (array, &entry);
}

static GstStructure *
report (const OclProduct *product, gconstpointer data, GError **error)
{
  const Settings *settings = g_bytes_get_data (product->detail, NULL);
  const List *list = data;
  g_autoptr (GArray) boxes = NULL;
  GValue array = G_VALUE_INIT;
  GstStructure *fields;

  if (!settings->post_messages)
    return NULL;
  boxes = sort_boxes (list);
  gst_value_array_init (&array, boxes->len);
  for (guint i = 0; i < boxes->len; i++)
    append_box (&array, &g_array_index (boxes, Box, i));
  fields = gst_structure_new ("clregions", "count", G_TYPE_UINT, list->n_regions, NULL);
  gst_structure_take_value (fields, "boxes", &array);
  return fields;
}

static void
attach (GstBuffer *output, const OclOutcome *outcome)
{
  const OclProduct *product = outcome->products->len ? outcome->products->pdata[0] : NULL;
  const Settings *settings = product ? g_bytes_get_data (product->detail, NULL) : NULL;
  /* If this fails, so does the product's report, which posts the error. */
  const List *list =
      settings && settings->attach ? (const List *) ocl_buffer_read (product->buffer, NULL) : NULL;
  g_autoptr (GArray) boxes = list ? sort_boxes (list) : NULL;

  for (guint i = 0; boxes && i < boxes->len; i++) {
    const Box *box = &g_array_index (boxes, Box, i);
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta (output,
        "clregions", box->left, box->top, box->right - box->left + 1, box->bottom - box->top + 1);

    region->id = (gint) i;
    gst_video_region_of_interest_meta_add_param (
        region, gst_structure_new ("clregions", "area", G_TYPE_INT, (gint) box->area, NULL));
  }
}

const GstCLFilterInfo gst_cl_regions = {
  .name = "clregions",
  .title = "OpenCL connected regions",
  .summary = "Finds a box around each white region of a mask",
  .klass = "Filter/Analyzer/Video",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .attach = attach,
  .report = report,
};
