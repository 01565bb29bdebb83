/* The kernels section: device time per frame, beside a copy kernel and NVIDIA's NPP. */
#include "bench/files.h"
#include "bench/peers/bare.h"
#include "bench/peers/npp.h"
#include "bench/stream.h"
#include "bench/table.h"

#include "hough-lines.pix.h"

typedef struct {
  const char *name;
  BenchCudaFunc run;
} Peer;

typedef struct {
  const char *name;
  BenchWork work;
  const Peer *npp; /* the ways that NPP has to do it; the fastest counts */
  int taps;
  const char *script; /* with no quotes in it, for a clscript after the chain */
} Row;

static const Peer gauss[] = { { "GaussBorder", bench_npp_gauss },
  { "GaussAdvancedBorder", bench_npp_gauss_advanced }, { NULL } };
static const Peer sharpen[] = { { "SharpenBorder", bench_npp_sharpen }, { NULL } };
static const Peer erode[] = { { "Erode3x3Border", bench_npp_erode }, { NULL } };
static const Peer sobel[] = { { "SobelHorizBorder, one part", bench_npp_sobel }, { NULL } };
static const Peer compare[] = { { "CompareC", bench_npp_threshold }, { NULL } };
static const Peer box[] = { { "BoxBorder", bench_npp_box }, { NULL } };
static const Peer twist[] = { { "ColorTwist32f", bench_npp_sepia }, { NULL } };
static const Peer look_up[] = { { "LUTPalette and a copy", bench_npp_nv12_table }, { NULL } };
static const Peer to_rgb[] = { { "NV12ToRGB, no alpha", bench_npp_nv12_to_rgb }, { NULL } };
static const Peer resize[] = { { "Resize, aliased", bench_npp_halve_cubic }, { NULL } };

/* clsepia's matrix. */
#define BOX_SUM_SNIPPET                                                                          \
  "clkernel source=\"float4 effect (Pixel p) { return box_sum (p, -50, -50, 101, 101) / 10201; " \
  "}\""
#define SEPIA_SNIPPET                                                                      \
  "clkernel source=\"float4 effect (Pixel p) { float4 c = at (p, 0, 0); return (float4) (" \
  "c.x * (float3) (.393f, .349f, .272f) + c.y * (float3) (.769f, .686f, .534f) + "         \
  "c.z * (float3) (.189f, .168f, .131f), c.w); }\""
#define SEPIA_SCRIPT                                                                           \
  "clscript source=\"p1@img_in{ p1 = p1.R * {.393, .349, .272} + p1.G * {.769, .686, .534} + " \
  "p1.B * {.189, .168, .131}; }\""
/* The template is the frame's own corner. */
#define MATCH_SCRIPT                                                                    \
  "clscript source=\"least = INT_MAX; [70, 72]img_w@img_in{ (p1, p2)@(img_w, img_in){ " \
  "sum += abs(p1 - p2); } if (sum < least) { least = sum; at = img_w.{x, y}; } } "      \
  "img_in > writeBox(#red, at, [70, 72]) > img_out;\""
/* Slanted stripes take the place of the noise, so that about one pixel in twenty is an edge. */
#define STRIPES_SCRIPT "clscript source=\"p1@img_in{ p1 = (2 * p1.x + p1.y) / 80 % 2 * 255; }\""

/* Makes a mask of the noise, with some thousand regions. */
#define BLOBS "clgaussian sigma=4 ! clthreshold level=0.53"

static const Row rows[] = {
  { "Gaussian 3 taps, GRAY8", { "clgaussian sigma=0.33", { "GRAY8" } }, gauss, 3 },
  { "Gaussian 7 taps, GRAY8", { "clgaussian sigma=1", { "GRAY8" } }, gauss, 7 },
  { "Gaussian 13 taps, GRAY8", { "clgaussian sigma=2", { "GRAY8" } }, gauss, 13 },
  { "Gaussian 3 taps, RGBA", { "clgaussian sigma=0.33", { "RGBA" } }, gauss, 3 },
  { "Gaussian 7 taps, RGBA", { "clgaussian sigma=1", { "RGBA" } }, gauss, 7 },
  { "Gaussian 13 taps, RGBA", { "clgaussian sigma=2", { "RGBA" } }, gauss, 13 },
  { "Laplace, GRAY8", { "cllaplace", { "GRAY8" } }, sharpen },
  { "Laplace, RGBA", { "cllaplace", { "RGBA" } }, sharpen },
  { "Sepia, RGBA", { "clsepia", { "RGBA" } }, twist },
  { "Gamma, NV12", { "clgamma gamma=1.2", { "NV12" } }, look_up },
  { "Enhance, NV12", { BENCH_ENHANCE_CHAIN, { "NV12" } } },
  { "Enhance, P010_10LE", { BENCH_ENHANCE_CHAIN, { "P010_10LE" } } },
  { "Vision model, NV12", { BENCH_VISION_MODEL, { "NV12" } } },
  { "Threshold, GRAY8", { "clthreshold", { "GRAY8" } }, compare },
  { "Sobel, GRAY8", { "clsobel", { "GRAY8" } }, sobel },
  { "Summed-area table and a box, GRAY8", { BOX_SUM_SNIPPET, { "GRAY8" } } },
  { "Erode 3x3, GRAY8", { "clmorphology", { "GRAY8" } }, erode },
  { "Erode 5x5, GRAY8", { "clmorphology size=5", { "GRAY8" } } },
  { "Erode 255x255, GRAY8", { "clmorphology size=255", { "GRAY8" } } },
  { "Box radius 1, GRAY8", { "clboxblur", { "GRAY8" } }, box, 3 },
  { "Box radius 15, GRAY8", { "clboxblur radius=15", { "GRAY8" } }, box, 31 },
  { "Box radius 1024, GRAY8", { "clboxblur radius=1024", { "GRAY8" } } },
  { "Histogram, GRAY8", { "clhistogram", { "GRAY8" } } },
  { "Flatten, histogram, GRAY8", { "cllevels contrast=0 ! clhistogram", { "GRAY8" } } },
  { "Canny, GRAY8", { "clcanny", { "GRAY8" } } },
  { "Canny, all weak, GRAY8", { "clcanny low=0 high=2040", { "GRAY8" } } },
  { "Deriche edges, GRAY8", { "clderiche", { "GRAY8" } } },
  { "Optical flow, fast, NV12", { "clopticalflow quality=fast", { "NV12" } } },
  { "Optical flow, balanced, NV12", { "clopticalflow quality=balanced", { "NV12" } } },
  { "Sepia as a snippet, RGBA", { SEPIA_SNIPPET, { "RGBA" } } },
  { "Sepia as a script, RGBA", { SEPIA_SCRIPT, { "RGBA" } } },
  { "Match 70x72 in 395x372, RGBA", { MATCH_SCRIPT, { "RGBA" }, .size = { 395, 372 } } },
  { "Hough lines at 1080p, RGBA", { STRIPES_SCRIPT, { "RGBA" }, .size = { 1920, 1080 } },
      .script = hough_lines_pix },
  { "Unsharp, NV12", { "clunsharp", { "NV12" } } },
  { "LUT 33³, NV12", { BENCH_LUT, { "NV12" } } },
  { "Chroma key, NV12", { "clchromakey", { "NV12" } } },
  { "Background, NV12", { "clbackground", { "NV12" } } },
  { "Regions of blobs, made first, at 1080p",
      { BLOBS " ! clregions", { "GRAY8" }, .size = { 1920, 1080 } } },
  { "Regions of noise at 1080p", { "clregions", { "GRAY8" }, .size = { 1920, 1080 } } },
  { "Crop and flip, NV12", { "clcrop left=16 ! clflip video-direction=horiz", { "NV12" } } },
  { "Crop, flip, LUT and logo, NV12", { BENCH_FINISHING_CHAIN, { "NV12" } } },
  { "Quarter turn, NV12", { "clflip video-direction=90r", { "NV12" } } },
  { "Warp bicubic, NV12", { "clwarp " BENCH_PERSPECTIVE, { "NV12" } } },
  { "Warp bilinear, NV12", { "clwarp method=bilinear " BENCH_PERSPECTIVE, { "NV12" } } },
  { "Warp bicubic, RGBA", { "clwarp " BENCH_PERSPECTIVE, { "RGBA" } } },
  { "Warp bilinear, RGBA", { "clwarp method=bilinear " BENCH_PERSPECTIVE, { "RGBA" } } },
  { "Warp by 45 degrees, NV12", { "clwarp angle=45 zoom=2", { "NV12" } } },
  { "Mosaic of 16, NV12",
      { "clcompositor background=black", { "NV12" }, { "NV12" }, 1, .tiles = 4 } },
  { "Tensor of 640×640, 1080p NV12",
      { "cltensor width=640 height=640", { "NV12" }, .size = { 1920, 1080 } } },
  { "Convert NV12 to RGBA", { "clcolorspace", { "NV12", "bt709" }, { "RGBA" }, 1 }, to_rgb },
  { "Convert to half size, NV12", { "clcolorspace method=bicubic", { "NV12" }, { "NV12" }, 2 } },
  { "Convert to half size, RGBA", { "clcolorspace method=bicubic", { "RGBA" }, { "RGBA" }, 2 },
      resize },
  { "Convert HDR10 to SDR NV12",
      { "clcolorspace", { "P010_10LE", "bt2100-pq" }, { "NV12", "bt709" }, 1 } },
};

/* Every launch of one name. */
typedef struct {
  char *name;
  GArray *seconds;
} Kernel;

static GMutex kernels_lock;

static void
kernel_free (gpointer data)
{
  Kernel *kernel = data;

  g_free (kernel->name);
  g_array_unref (kernel->seconds);
  g_free (kernel);
}

static gboolean
kernel_has_name (gconstpointer kernel, gconstpointer name)
{
  return g_str_equal (((const Kernel *) kernel)->name, name);
}

static void
on_command (const OclProfileEntry *entry, gpointer user_data)
{
  GPtrArray *kernels = user_data;
  double seconds = (double) entry->duration_ns * 1e-9;
  guint index;

  if (entry->queue != OCL_QUEUE_COMPUTE)
    return;

  g_mutex_lock (&kernels_lock);
  if (!g_ptr_array_find_with_equal_func (kernels, entry->name, kernel_has_name, &index)) {
    Kernel kernel = { g_strdup (entry->name), g_array_new (FALSE, FALSE, sizeof (double)) };

    index = kernels->len;
    g_ptr_array_add (kernels, g_memdup2 (&kernel, sizeof kernel));
  }
  g_array_append_val (((Kernel *) kernels->pdata[index])->seconds, seconds);
  g_mutex_unlock (&kernels_lock);
}

static void
append_time (GString *list, const char *name, guint launches, double seconds)
{
  g_string_append_printf (list, "%s%s", list->len ? "; " : "", name);
  if (launches > 1)
    g_string_append_printf (list, " ×%u", launches);
  g_string_append_printf (list, " %.1f", seconds * 1e6);
}

/* Adds up each kernel's median time per frame, and lists the parts in @launches. */
static double
seconds_per_frame (const GPtrArray *kernels, guint frames, GString *launches)
{
  double total = 0;

  for (guint i = 0; i < kernels->len; i++) {
    const Kernel *kernel = kernels->pdata[i];
    guint count = kernel->seconds->len, per_frame = (count + frames / 2) / frames;

    if (!per_frame)
      continue; /* ran only to set something up */

    guint n_sums = count / per_frame;
    g_autofree double *sums = g_new0 (double, n_sums);
    for (guint j = 0; j < n_sums * per_frame; j++)
      sums[j / per_frame] += g_array_index (kernel->seconds, double, count - 1 - j);

    double median = bench_median (sums, n_sums);
    append_time (launches, kernel->name, per_frame, median);
    total += median;
  }
  return total;
}

/* Returns the table's three cells about NPP. */
static char *
compare_with_npp (const Bench *bench, const Row *row, const BenchResult *result, double ours)
{
  BenchSize size = bench_work_size (bench, &row->work);
  BenchCudaJob job = {
    .size = size,
    .in_bytes = result->in_bytes,
    .out_bytes = result->out_bytes,
    .channels = (int) (result->in_bytes / ((gsize) size.width * size.height)),
    .taps = row->taps,
  };
  g_autoptr (GString) ways = g_string_new (NULL);
  double best = G_MAXDOUBLE;

  for (const Peer *peer = row->npp; peer && peer->name; peer++) {
    g_autoptr (GError) error = NULL;
    double seconds;

    if (!bench_cuda_open (bench->device, &error))
      return g_strdup_printf ("||not available: %s", error->message);
    if (bench_cuda_time (peer->run, &job, &seconds, &error)) {
      append_time (ways, peer->name, 1, seconds);
      best = MIN (best, seconds);
    } else {
      g_string_append_printf (
          ways, "%s%s not available: %s", ways->len ? "; " : "", peer->name, error->message);
    }
  }
  if (best == G_MAXDOUBLE)
    return g_strdup_printf ("||%s", ways->str);
  return g_strdup_printf ("%.1f|%.2f×|%s", best * 1e6, best / ours, ways->str);
}

typedef struct {
  const Bench *bench;
  BenchTable table;
  BenchBare *bare;
  GPtrArray *kernels;
} Section;

static gboolean
measure (Section *section, const Row *row, GError **error)
{
  const BenchPlan plan = { .frames = 20, .one_in_flight = TRUE };
  g_autoptr (GString) launches = g_string_new (NULL);
  BenchResult result;
  double ours = 0, copy;
  BenchWork work = row->work;
  g_autofree char *chain = NULL;
  gboolean ran;

  if (row->script)
    work.chain = chain = g_strdup_printf ("%s ! clscript source=\"%s\"", work.chain, row->script);
  ran = bench_stream_run (section->bench, &work, &plan, &result, error);

  g_mutex_lock (&kernels_lock);
  if (ran)
    ours = seconds_per_frame (section->kernels, result.frames, launches);
  g_ptr_array_set_size (section->kernels, 0);
  g_mutex_unlock (&kernels_lock);

  if (!ran ||
      !bench_bare_time (
          section->bare, BENCH_BARE_LONE_COPY, result.in_bytes, result.out_bytes, &copy, error))
    return FALSE;
  if (ours == 0)
    return bench_fail (error, "the chain launched no kernel");

  g_autofree char *npp = compare_with_npp (section->bench, row, &result, ours);
  bench_table_row (&section->table, row->name, "%.1f|%.1f|%.2f×|%s|%s", ours * 1e6, copy * 1e6,
      ours / copy, npp, launches->str);
  return TRUE;
}

static void
print_row (Section *section, const Row *row)
{
  g_autoptr (GError) error = NULL;

  if (bench_row_wanted (section->bench, row->name) && !measure (section, row, &error))
    bench_table_failure (&section->table, row->name, error);
}

gboolean
bench_kernels (const Bench *bench, GError **error)
{
  g_autoptr (GPtrArray) kernels = g_ptr_array_new_with_free_func (kernel_free);
  g_autoptr (BenchBare) bare = bench_bare_new (bench->device, error);
  Section section = {
    .bench = bench,
    .bare = bare,
    .kernels = kernels,
    .table = { "Kernels",
        "Median microseconds per frame by the device's clock. Ours, the copy kernel and NPP are\n"
        "timed alike: upload, compute, download, and only then the next frame. The copy moves as\n"
        "many bytes as the filter must. Scaling is bicubic.",
        "Work                       |    Ours|   Copy|Ours / copy|    NPP|NPP / ours|"
        "NPP's functions                             |Our launches                " },
  };

  if (!bare)
    return FALSE;

  ocl_profile_add_listener (on_command, kernels);
  /* Keeps the programs from row to row. Each row reports a device that does not open. */
  OclContext *held = ocl_context_get (bench->device, NULL);
  if (bench->chain)
    print_row (&section, &(Row){ bench->chain, { bench->chain, { bench->format } } });
  for (gsize i = 0; !bench->chain && i < G_N_ELEMENTS (rows); i++)
    print_row (&section, &rows[i]);
  g_clear_pointer (&held, ocl_context_unref);
  ocl_profile_remove_listener (on_command, kernels);
  return TRUE;
}
