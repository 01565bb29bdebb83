/* NVIDIA's NPP functions that do the same work as a filter. */
#include "npp.h"

#include "library.h"

/* NPP's types and constants. An NppiSize has the layout of a BenchSize. */
typedef struct {
  int x, y;
} Point;

typedef struct {
  Point corner;
  BenchSize size;
} Rectangle;

enum { BORDER_REPLICATE = 2, INTERPOLATE_CUBIC = 4, COMPARE_GREATER = 4 };
static const int mask_sizes[] = { [3] = 200, [7] = 400, [13] = 700 };
static const Point origin;

/* Sets @function to nppi<operation>_8u_<layout>_Ctx of libnppi<part>; "C*R" goes by the job's
 * channels. Each name is looked up once, so that a timing does not wait for the loader. */
static gboolean
find (const BenchCudaJob *job, const char *part, const char *operation, const char *layout,
    gpointer function, GError **error)
{
  static GData *known;
  g_autofree char *name = g_strdelimit (
      g_strdup_printf ("nppi%s_8u_%s_Ctx", operation, layout), "*", (char) ('0' + job->channels));
  gpointer address = g_datalist_get_data (&known, name);

  if (!address) {
    static const char *const folders[] = { "", "/usr/local/cuda/lib64/" };
    static const char *const versions[] = { "", ".13", ".12", ".11" };
    const BenchSymbol symbols[] = { { name, &address }, { NULL } };
    g_autoptr (GPtrArray) files = g_ptr_array_new_null_terminated (0, g_free, TRUE);

    for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
      for (gsize j = 0; j < G_N_ELEMENTS (versions); j++)
        g_ptr_array_add (
            files, g_strconcat (folders[i], "libnppi", part, ".so", versions[j], NULL));
    if (!bench_library_load ((const char *const *) files->pdata, symbols, error))
      return FALSE;
    g_datalist_set_data (&known, name, address);
  }
  *(gpointer *) function = address;
  return TRUE;
}

/* A positive status is a warning, which may mean that nothing was done. */
static gboolean
succeeded (int status, GError **error)
{
  return status == 0 || bench_fail (error, "NPP gave status %d", status);
}

static int
stride (const BenchCudaJob *job)
{
  return job->size.width * job->channels;
}

static gsize
luma_bytes (const BenchCudaJob *job)
{
  return (gsize) job->size.width * job->size.height;
}

gboolean
bench_npp_gauss (const BenchCudaJob *job, GError **error)
{
  int (*run) (const guint8 *, int, BenchSize, Point, guint8 *, int, BenchSize, int mask_size,
      int border, BenchCudaStream);

  return find (job, "f", "FilterGaussBorder", "C*R", &run, error) &&
      succeeded (run (job->in, stride (job), job->size, origin, job->out, stride (job), job->size,
                     mask_sizes[job->taps], BORDER_REPLICATE, job->stream),
          error);
}

gboolean
bench_npp_gauss_advanced (const BenchCudaJob *job, GError **error)
{
  int (*run) (const guint8 *, int, BenchSize, Point, guint8 *, int, BenchSize, int taps,
      const float *weights, int border, BenchCudaStream);

  return find (job, "f", "FilterGaussAdvancedBorder", "C*R", &run, error) &&
      succeeded (run (job->in, stride (job), job->size, origin, job->out, stride (job), job->size,
                     job->taps, job->weights, BORDER_REPLICATE, job->stream),
          error);
}

/* For the functions with a fixed 3x3 window. */
static gboolean
run_window (const BenchCudaJob *job, const char *part, const char *operation, GError **error)
{
  int (*run) (
      const guint8 *, int, BenchSize, Point, guint8 *, int, BenchSize, int border, BenchCudaStream);

  return find (job, part, operation, "C*R", &run, error) &&
      succeeded (run (job->in, stride (job), job->size, origin, job->out, stride (job), job->size,
                     BORDER_REPLICATE, job->stream),
          error);
}

gboolean
bench_npp_sharpen (const BenchCudaJob *job, GError **error)
{
  return run_window (job, "f", "FilterSharpenBorder", error);
}

gboolean
bench_npp_erode (const BenchCudaJob *job, GError **error)
{
  return run_window (job, "m", "Erode3x3Border", error);
}

/* NPP computes one component of the gradient, where clsobel takes the length of both. */
gboolean
bench_npp_sobel (const BenchCudaJob *job, GError **error)
{
  return run_window (job, "f", "FilterSobelHorizBorder", error);
}

gboolean
bench_npp_threshold (const BenchCudaJob *job, GError **error)
{
  int (*run) (
      const guint8 *, int, guint8 level, guint8 *, int, BenchSize, int comparison, BenchCudaStream);

  return find (job, "tc", "CompareC", "C1R", &run, error) &&
      succeeded (run (job->in, stride (job), 127, job->out, stride (job), job->size,
                     COMPARE_GREATER, job->stream),
          error);
}

gboolean
bench_npp_box (const BenchCudaJob *job, GError **error)
{
  int (*run) (const guint8 *, int, BenchSize, Point, guint8 *, int, BenchSize, BenchSize window,
      Point anchor, int border, BenchCudaStream);

  return find (job, "f", "FilterBoxBorder", "C*R", &run, error) &&
      succeeded (run (job->in, stride (job), job->size, origin, job->out, stride (job), job->size,
                     (BenchSize){ job->taps, job->taps }, (Point){ job->taps / 2, job->taps / 2 },
                     BORDER_REPLICATE, job->stream),
          error);
}

gboolean
bench_npp_sepia (const BenchCudaJob *job, GError **error)
{
  static const float matrix[3][4] = {
    { 0.393F, 0.769F, 0.189F },
    { 0.349F, 0.686F, 0.168F },
    { 0.272F, 0.534F, 0.131F },
  };
  int (*run) (const guint8 *, int, guint8 *, int, BenchSize, const float[3][4], BenchCudaStream);

  return find (job, "cc", "ColorTwist32f", "C4R", &run, error) &&
      succeeded (
          run (job->in, stride (job), job->out, stride (job), job->size, matrix, job->stream),
          error);
}

/* Looks luma up in a table, whose values do not affect the time, and copies chroma. */
gboolean
bench_npp_nv12_table (const BenchCudaJob *job, GError **error)
{
  int (*run) (const guint8 *, int, guint8 *, int, BenchSize, gconstpointer table, int bits,
      BenchCudaStream);
  gsize luma = luma_bytes (job);

  return find (job, "cc", "LUTPalette", "C1R", &run, error) &&
      succeeded (run (job->in, job->size.width, job->out, job->size.width, job->size, job->weights,
                     8, job->stream),
          error) &&
      bench_cuda_copy (job->out + luma, job->in + luma, job->in_bytes - luma, error);
}

/* NPP cannot write RGBA from NV12, so this writes a quarter less than the filter. */
gboolean
bench_npp_nv12_to_rgb (const BenchCudaJob *job, GError **error)
{
  int (*run) (const guint8 *const[2], int, guint8 *, int, BenchSize, BenchCudaStream);
  const guint8 *planes[] = { job->in, job->in + luma_bytes (job) };

  return find (job, "cc", "NV12ToRGB_709CSC", "P2C3R", &run, error) &&
      succeeded (
          run (planes, job->size.width, job->out, job->size.width * 3, job->size, job->stream),
          error);
}

/* NPP does not widen its window against aliasing, so this has half the filter's taps each way. */
gboolean
bench_npp_halve_cubic (const BenchCudaJob *job, GError **error)
{
  int (*run) (const guint8 *, int, BenchSize, Rectangle, guint8 *, int, BenchSize, Rectangle,
      int interpolation, BenchCudaStream);
  BenchSize half = { job->size.width / 2, job->size.height / 2 };

  return find (job, "g", "Resize", "C*R", &run, error) &&
      succeeded (run (job->in, stride (job), job->size, (Rectangle){ origin, job->size }, job->out,
                     half.width * job->channels, half, (Rectangle){ origin, half },
                     INTERPOLATE_CUBIC, job->stream),
          error);
}
