/* cladapt's filters at one resolution. */
#include "level.h"

#include "elements/elements.h"

#include "gst/convert/conversion.h"

#include "opencl/fusion/followers.h"
#include "opencl/fusion/planner.h"
#include "opencl/program/build-queue.h"

#include <math.h>

/* Sizes are whole blocks, for the fastest kernels. */
enum { WIDTH_UNIT = 16, HEIGHT_UNIT = 4 };

/* The first cycle has no history, which can change what is fused. */
enum { BUILD_CYCLES = 2 };

/* The frames before or after the filters, which may change the format. */
typedef struct {
  GstCLSide full, small;
} End;

struct _Level {
  GstElement *element;
  End in, out;
  GstCLSnapshot *down, *up; /* NULL at full size; made for the fields of `in.full` */
  GPtrArray *chains;        /* OclChain: one for each filter, and two for the scalers */

  /* While it is being built. */
  GThread *builder;
  GPtrArray *snapshots;
  OclFrame *input;
  gint cancelled, built; /* atomic */
};

void
result_clear (Result *result)
{
  g_clear_pointer (&result->outcomes, g_array_unref);
  g_clear_pointer (&result->snapshots, g_ptr_array_unref);
}

static gint
divide (gint length, double divisor, gint unit)
{
  return divisor == 1 ? length
                      : MIN (MAX ((gint) round (length / divisor / unit), 1) * unit, length);
}

static End
make_end (const GstVideoInfo *info, double divisor)
{
  End end = { .full.info = *info };

  end.full.info.chroma_site = gst_cl_get_chroma_site (info);
  end.small.info = gst_cl_format_resize (&end.full.info, divide (info->width, divisor, WIDTH_UNIT),
      divide (info->height, divisor, HEIGHT_UNIT));
  return end;
}

Level *
level_new (GstElement *element, const GstVideoInfo *input, const GstVideoInfo *output,
    double divisor, guint n_filters)
{
  Level *level = g_new0 (Level, 1);

  level->element = element;
  level->in = make_end (input, divisor);
  level->out = make_end (output, divisor);
  level->chains = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_chain_free);
  for (guint i = 0; i < n_filters + 2; i++)
    g_ptr_array_add (level->chains, ocl_chain_new ());
  return level;
}

static void
join_builder (Level *level)
{
  if (level->builder)
    g_thread_join (g_steal_pointer (&level->builder));
  g_clear_pointer (&level->snapshots, g_ptr_array_unref);
  g_clear_pointer (&level->input, ocl_frame_unref);
}

static void
drop_scalers (Level *level)
{
  g_clear_pointer (&level->down, gst_cl_snapshot_unref);
  g_clear_pointer (&level->up, gst_cl_snapshot_unref);
}

void
level_free (Level *level)
{
  g_atomic_int_set (&level->cancelled, TRUE);
  join_builder (level);
  drop_scalers (level);
  g_ptr_array_unref (level->chains);
  g_free (level);
}

const GstVideoInfo *
level_get_info (const Level *level)
{
  return &level->in.small.info;
}

static GstCLSnapshot *
new_scaler (const Level *level, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  const GstCLFilterInfo *info = &gst_cl_colorspace;
  g_autoptr (GstCLSnapshot) scaler = gst_cl_snapshot_new (
      level->element, info, gst_cl_settings_new (info->properties, info->settings_size));
  GValue off = G_VALUE_INIT;

  for (const GstCLProperty *row = info->properties; row->name; row++) {
    if (g_str_equal (row->name, "add-borders"))
      gst_cl_property_set (row, scaler->settings, g_value_init (&off, G_TYPE_BOOLEAN));
  }
  scaler->plan = info->plan (scaler->settings, from, to, error);
  return scaler->plan ? g_steal_pointer (&scaler) : NULL;
}

static void
set_fields (End *end, gint fields)
{
  end->full.geometry = gst_cl_format_get_geometry (&end->full.info, fields == 2);
  end->small.geometry = gst_cl_format_get_geometry (&end->small.info, fields == 2);
}

static gboolean
prepare_scalers (Level *level, gint fields, GError **error)
{
  GstCLSide *full = &level->in.full, *small = &level->in.small;

  if ((full->info.width == small->info.width && full->info.height == small->info.height) ||
      (level->up && full->geometry.fields == fields))
    return TRUE;
  drop_scalers (level);
  set_fields (&level->in, fields);
  set_fields (&level->out, fields);
  level->down = new_scaler (level, full, small, error);
  level->up = level->down ? new_scaler (level, &level->out.small, &level->out.full, error) : NULL;
  return level->up != NULL;
}

/* Returns @snapshot with its lengths in the pixels and frames of @level. */
static GstCLSnapshot *
scale_snapshot (const Level *level, GstCLSnapshot *snapshot, guint frames)
{
  const GstCLFilterInfo *info = snapshot->info;
  g_autoptr (GstCLSnapshot) scaled = gst_cl_snapshot_new (level->element, info,
      gst_cl_settings_copy (info->properties, snapshot->settings, info->settings_size));
  double scale = sqrt ((double) level->in.small.info.width / level->in.full.info.width *
      level->in.small.info.height / level->in.full.info.height);

  if ((scale == 1 && frames <= 1) ||
      !gst_cl_settings_scale (info->properties, scaled->settings, scale, MAX (frames, 1)))
    return gst_cl_snapshot_ref (snapshot);
  scaled->owner = snapshot->owner;
  scaled->observer = snapshot->observer ? gst_cl_prebuild_ref (snapshot->observer) : NULL;
  return g_steal_pointer (&scaled);
}

gboolean
level_run (Level *level, const GPtrArray *snapshots, OclFrame *input, GPtrArray *past, guint frames,
    Result *result, GError **error)
{
  OclChainInput next = { input };

  if (!prepare_scalers (level, ocl_frame_get_geometry (input)->fields, error))
    return FALSE;
  result->snapshots = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_snapshot_unref);
  result->outcomes = g_array_new (FALSE, TRUE, sizeof (OclOutcome));
  g_array_set_clear_func (result->outcomes, (GDestroyNotify) ocl_outcome_clear);
  if (level->down)
    g_ptr_array_add (result->snapshots, gst_cl_snapshot_ref (level->down));
  for (guint i = 0; i < snapshots->len; i++)
    g_ptr_array_add (result->snapshots, scale_snapshot (level, snapshots->pdata[i], frames));
  if (level->up)
    g_ptr_array_add (result->snapshots, gst_cl_snapshot_ref (level->up));

  for (guint i = 0; i < result->snapshots->len; i++) {
    const OclGeometry *full = ocl_frame_get_geometry (level->up ? input : next.frame);
    OclOutcome outcome;

    next.past = next.frame == input && !level->up && frames <= 1 ? past : NULL;
    if (frames > 0)
      next.decimation = (OclDecimation){ full->width, full->height, frames };
    if (!gst_cl_snapshot_describe (
            result->snapshots->pdata[i], level->chains->pdata[i], &next, &outcome, error))
      return FALSE;
    g_array_append_val (result->outcomes, outcome);
    next.frame = outcome.frame;
  }
  return ocl_frame_realize (next.frame, error) != NULL;
}

void
level_forget (Level *level)
{
  for (guint i = 0; i < level->chains->len; i++)
    ocl_chain_forget (level->chains->pdata[i]);
}

static gboolean
is_cancelled (gpointer level)
{
  return g_atomic_int_get (&((Level *) level)->cancelled);
}

static void
run_build_cycles (Level *level)
{
  OclClient client = { is_cancelled, level };
  g_autoptr (OclClient) entered = ocl_client_enter (&client);
  g_autoptr (OclBuildQueue) queue =
      ocl_build_queue_enter (ocl_frame_get_context (level->input), FALSE, NULL);

  for (int cycle = 0; queue && cycle < BUILD_CYCLES; cycle++) {
    g_autoptr (OclFrame) input = ocl_frame_clone (level->input);
    g_auto (Result) result = { NULL };

    if (!level_run (level, level->snapshots, input, NULL, 1, &result, NULL))
      return;
  }
}

static gpointer
build (gpointer data)
{
  Level *level = data;

  run_build_cycles (level);
  g_atomic_int_set (&level->built, TRUE);
  return NULL;
}

void
level_build (Level *level, GPtrArray *snapshots, OclFrame *input)
{
  level->snapshots = g_ptr_array_ref (snapshots);
  level->input = ocl_frame_clone (input);
  level->builder = g_thread_new ("cl-prebuild", build, level);
}

gboolean
level_is_built (Level *level)
{
  if (!g_atomic_int_get (&level->built))
    return FALSE;
  join_builder (level);
  level_forget (level);
  return TRUE;
}
