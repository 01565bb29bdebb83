/* What the filters that follow motion share: the cache of flows, cut scores, warps and joins. */
#include "tests/fixtures/flow-scene.h"
#include "tests/spy/spy.h"

#include "opencl/chain/cycle.h"
#include "opencl/ops/flow/warp.h"

#include <math.h>

static const Scene drift = { "drift", .dx = 1.3, .dy = -0.6 };

static OclContext *
open_context (guint variant)
{
  test_use_variant (variant);
  return ocl_context_get (ocl_device_find (NULL, NULL), NULL);
}

static OclFrame *
upload (OclContext *context, const OclGeometry *geometry, gconstpointer bytes)
{
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (context, geometry->size_bytes);

  memcpy (ocl_buffer_write (buffer, NULL), bytes, geometry->size_bytes);
  return ocl_frame_new (context, geometry, buffer);
}

/* A frame of @scene in grey, whose codes are multiplied by @gain and raised by @offset. */
static OclFrame *
draw (OclContext *context, const Scene *scene, int time, double gain, double offset)
{
  OclGeometry geometry = { { 1, .depth = 8 }, { TRUE }, test_count (26, 181, 181),
    test_count (25, 135, 135), 1 };
  g_autoptr (Picture) picture =
      scene_draw (scene, time, "format=GRAY8,width=%d,height=%d", geometry.width, geometry.height);
  g_autofree guint8 *codes = NULL;

  ocl_geometry_lay_out (&geometry, 1);
  codes = g_malloc0 (geometry.size_bytes);
  for (int y = 0; y < geometry.height; y++) {
    for (int x = 0; x < geometry.width; x++)
      codes[y * geometry.planes[0].stride_bytes + x] =
          (guint8) CLAMP (gain * SAMPLE (picture->planes, x, y) + offset, 0, 255);
  }
  return upload (context, &geometry, codes);
}

static void
end_cycle (OclChain *chain)
{
  g_auto (OclOutcome) outcome = { NULL };
  g_autoptr (GError) error = NULL;

  fail_unless (ocl_chain_end (chain, &outcome, &error), "%s", error ? error->message : "");
}

/* Runs a cycle that asks for one flow, and returns its buffer. */
static OclBuffer *
ask (OclChain *chain, OclFrame *from, OclFrame *to, OclFlowQuality quality, guint *launches)
{
  OclBuffer *vectors;

  spy_reset ();
  ocl_chain_begin (chain, &(OclChainInput){ to });
  vectors = ocl_buffer_ref (ocl_chain_realize (chain, ocl_flow_get (chain, from, to, quality)));
  end_cycle (chain);
  *launches = spy_count ("clEnqueueNDRangeKernel");
  return vectors;
}

GST_START_TEST (flows_and_pyramids_are_made_once_and_let_go)
{
  g_autoptr (OclContext) context = open_context (0);
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_autoptr (OclChain) other = ocl_chain_new ();
  OclFrame *frames[3];
  OclBuffer *flows[6];
  guint launches[G_N_ELEMENTS (flows)];

  for (int time = 0; time < 3; time++)
    frames[time] = draw (context, &drift, time, 1, 0);
  flows[0] = ask (chain, frames[0], frames[1], OCL_FLOW_FAST, &launches[0]);
  flows[1] = ask (other, frames[0], frames[1], OCL_FLOW_FAST, &launches[1]);
  fail_unless (flows[1] == flows[0] && launches[1] == 0);
  g_clear_pointer (&flows[1], ocl_buffer_unref);

  flows[2] = ask (chain, frames[1], frames[2], OCL_FLOW_FAST, &launches[2]);
  fail_if (ocl_buffer_is_exclusive (flows[0]), "the other filter still wants this flow");
  flows[3] = ask (other, frames[2], frames[1], OCL_FLOW_FAST, &launches[3]);
  fail_unless (ocl_buffer_is_exclusive (flows[0]), "a flow that nobody asks for stays");
  /* They needed two pyramids, one and none. */
  fail_unless (flows[3] != flows[2] && launches[3] < launches[2]);
  fail_unless_equals_int (launches[0] - launches[2], launches[2] - launches[3]);

  flows[4] = ask (other, frames[1], frames[2], OCL_FLOW_BALANCED, &launches[4]);
  fail_unless (flows[4] != flows[2]);
  ocl_frame_unref (frames[1]);
  fail_unless (ocl_buffer_is_exclusive (flows[2]), "a flow outlives its first frame");

  flows[5] = ask (chain, frames[0], frames[2], OCL_FLOW_FAST, &launches[5]);
  ocl_frame_unref (frames[2]);
  fail_unless (ocl_buffer_is_exclusive (flows[5]), "a flow outlives its second frame");
  ocl_frame_unref (frames[0]);
  for (guint i = 0; i < G_N_ELEMENTS (flows); i++)
    g_clear_pointer (&flows[i], ocl_buffer_unref);
}
GST_END_TEST;

/* Takes over both frames. */
static float
score_cut (OclFrame *from, OclFrame *to)
{
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_autoptr (OclBuffer) score = NULL;

  ocl_chain_begin (chain, &(OclChainInput){ to });
  score = ocl_buffer_ref (ocl_chain_realize (chain, ocl_flow_get_cut_score (chain, from, to)));
  end_cycle (chain);
  ocl_frame_unref (from);
  ocl_frame_unref (to);
  return *(const float *) ocl_buffer_read (score, NULL);
}

GST_START_TEST (only_another_picture_scores_as_a_cut)
{
  static const Scene pan = { .dx = 9, .dy = -4 }, elsewhere = { .texture = 1 };
  static const struct {
    const char *name;
    const Scene *second;
    double gains[2], offsets[2];
    gboolean is_cut;
  } cases[] = {
    { "a cut from black", &pan, { 0, 1 }, { 0, 0 }, TRUE },
    { "a cut", &elsewhere, { 1, 1 }, { 0, 0 }, TRUE },
    { "a cut from black to white", &pan, { 0, 0 }, { 0, 255 }, TRUE },
    { "a pan", &pan, { 1, 1 }, { 0, 0 } },
    { "a flash", &pan, { 0.4, 0.9 }, { 0, 40 } },
    { "a flat fade", &pan, { 0, 0 }, { 50, 60 } },
  };
  g_autoptr (OclContext) context = open_context (__i__);

  for (int i = 0; i < test_count (1, G_N_ELEMENTS (cases), G_N_ELEMENTS (cases)); i++) {
    float score = score_cut (draw (context, &pan, 0, cases[i].gains[0], cases[i].offsets[0]),
        draw (context, cases[i].second, 1, cases[i].gains[1], cases[i].offsets[1]));

    fail_unless ((score > OCL_FLOW_CUT_SCORE) == cases[i].is_cut, "%s scores %g (%s)",
        cases[i].name, score, test_conditions ());
  }
}
GST_END_TEST;

static float *
new_random_floats (gsize count, double most)
{
  float *values = g_new0 (float, count);

  for (gsize i = 0; i < count; i++)
    values[i] = (float) test_random_double (-most, most);
  return values;
}

/* Component @c of a vector of one field. Edges replicate. */
static double
vector_at (const float *flow, const OclGeometry *video, int field, int x, int y, int c)
{
  int rows = (video->height - field + video->fields - 1) / video->fields;
  int row = CLAMP (y, 0, rows - 1) * video->fields + field;

  return flow[2 * (row * video->width + CLAMP (x, 0, video->width - 1)) + c];
}

static double
keys_cubic (double distance)
{
  double d = fabs (distance), a = -0.75;

  return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (((d - 5) * d + 8) * d - 4);
}

static double
code_at (const guint8 *bytes, const OclPlane *plane, int x, int y)
{
  const OclPlaneExtent *extent = &plane->extent;
  int index = extent->offset + CLAMP (y, 0, extent->height - 1) * extent->stride +
      CLAMP (x, 0, extent->width - 1);

  if (plane->sample_bytes == sizeof (float))
    return ((const float *) bytes)[index];
  return plane->sample_bytes == 1 ? bytes[index] : ((const guint16 *) bytes)[index];
}

static double
interpolate (const guint8 *bytes, const OclPlane *plane, double x, double y)
{
  double sum = 0;

  x = CLAMP (x, 0, plane->extent.width - 1);
  y = CLAMP (y, 0, plane->extent.height - 1);
  for (int row = (int) y - 1; row <= (int) y + 2; row++) {
    for (int column = (int) x - 1; column <= (int) x + 2; column++)
      sum += keys_cubic (x - column) * keys_cubic (y - row) * code_at (bytes, plane, column, row);
  }
  return sum;
}

static void
assert_warped (const OclPlanes *planes, const OclPlanes *warped, guint index, const float *flow)
{
  const OclGeometry *video = &planes->geometry;
  OclPlane from = ocl_planes_get (planes, index), to = ocl_planes_get (warped, index);
  const guint8 *source = ocl_buffer_read (from.buffer, NULL);
  const guint8 *result = ocl_buffer_read (to.buffer, NULL);
  int field = (int) index % video->fields, size = index < (guint) video->fields ? 1 : 2;

  for (int at = 0; at < to.extent.width * to.extent.height; at++) {
    int x = at % to.extent.width, y = at / to.extent.width;
    double step[2], wanted;

    for (int c = 0; c < 2; c++)
      step[c] = (vector_at (flow, video, field, size * x, size * y, c) +
                    vector_at (flow, video, field, size * x + size - 1, size * y + size - 1, c)) /
          (2 * size);
    wanted = interpolate (source, &from, x + step[0], y + step[1] / video->fields);
    if (!(fabs (code_at (result, &to, x, y) - wanted) < (from.sample_bytes == 2 ? 2 : 0.01)))
      ck_abort_msg ("plane %u of %dx%d at %d,%d is %g, not %g (%s)", index, video->width,
          video->height, x, y, code_at (result, &to, x, y), wanted, test_conditions ());
  }
}

static void
assert_joined (const OclGeometry *video, const float *first, const float *then, const float *joined)
{
  for (int at = 0; at < 2 * video->width * video->height; at++) {
    int x = at / 2 % video->width, row = at / 2 / video->width, field = row % video->fields;
    int y = row / video->fields;
    double to_x = x + (double) first[at & ~1], to_y = y + (double) first[at | 1] / video->fields;
    double wanted = first[at];

    for (int corner = 0; corner < 4; corner++) {
      int i = (int) floor (to_x) + corner % 2, j = (int) floor (to_y) + corner / 2;

      wanted += (1 - fabs (to_x - i)) * (1 - fabs (to_y - j)) *
          vector_at (then, video, field, i, j, at % 2);
    }
    if (!(fabs (joined[at] - wanted) < 1e-3))
      ck_abort_msg ("value %d is %g, not %g (%s)", at, joined[at], wanted, test_conditions ());
  }
}

static void
assert_warps_and_joins (OclContext *context, guint sample_bytes, int width, int height, int fields)
{
  OclPlanes planes = { { { 3, .depth = 8, .sub_x = { 0, 1, 1 }, .sub_y = { 0, 1, 1 } }, { TRUE },
      width, height, fields } };
  OclGeometry pairs = ocl_flow_get_float_geometry (&planes.geometry, 2 * width, height);
  g_autofree float *first = new_random_floats ((gsize) 2 * width * height, 4);
  g_autofree float *then = new_random_floats ((gsize) 2 * width * height, 4);
  g_autoptr (OclFrame) first_flow = upload (context, &pairs, first);
  g_autoptr (OclFrame) then_flow = upload (context, &pairs, then);
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_autofree float *samples = NULL; /* as bytes or words they are random too */
  g_autoptr (OclFrame) picture = NULL;
  OclPlanes warped;
  OclFrame *joined;

  ocl_geometry_lay_out (&planes.geometry, sample_bytes);
  samples = new_random_floats (planes.geometry.size_bytes / sizeof (float), 100);
  picture = upload (context, &planes.geometry, samples);
  ocl_chain_begin (chain, &(OclChainInput){ picture });
  planes.buffer = ocl_chain_realize (chain, picture);
  warped = ocl_flow_warp (chain, &planes, first_flow);
  joined = ocl_flow_join (chain, first_flow, then_flow);
  for (guint i = 0; i < ocl_planes_count (&planes); i++)
    assert_warped (&planes, &warped, i, first);
  assert_joined (&planes.geometry, first, then,
      (const float *) ocl_buffer_read (ocl_chain_realize (chain, joined), NULL));
  end_cycle (chain);
}

GST_START_TEST (warps_and_joins_follow_their_formulas)
{
  g_autoptr (OclContext) context = open_context (__i__);
  guint sample_bytes = 4 >> __i__ / 2;

  for (int fields = 1; fields <= 2; fields++) {
    assert_warps_and_joins (
        context, sample_bytes, test_random_int (50, 70), test_random_int (5, 20), fields);
    assert_warps_and_joins (context, sample_bytes, 1, 1, fields);
  }
}
GST_END_TEST;

static Suite *
motion_suite (void)
{
  Suite *suite = suite_create ("motion");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (
      tests, warps_and_joins_follow_their_formulas, 0, test_scope () == SCOPE_DEFAULT ? 2 : 6);
  tcase_add_loop_test (tests, only_another_picture_scores_as_a_cut, 0, 2);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, flows_and_pyramids_are_made_once_and_let_go);
  return suite;
}

TEST_MAIN (motion);
