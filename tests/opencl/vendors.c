/* What other vendors' drivers need: their ways to describe a chip, their limits, and the rules for
 * mapped memory, which PoCL forgives. */
#include "opencl/device/chip.h"
#include "tests/fixtures/flow-scene.h"
#include "tests/harness/pipeline.h"
#include "tests/reference/reference.h"
#include "tests/spy/spy.h"

#define GPU(name, vendor, units, mhz, ...)                                                \
  {                                                                                       \
    name, CL_DEVICE_TYPE_GPU, .vendor_id = OCL_VENDOR_##vendor, .compute_units = (units), \
                              .clock_mhz = (mhz), __VA_ARGS__                             \
  }

static const SpyPlatform cuda = { { GPU ("RTX 3060", NVIDIA, 28, 1777, .pci_bus = 1) } };
static const SpyPlatform small_arc = { { GPU ("Arc A380", INTEL, 128, 2450, .pci_bus = 2) } };
static const SpyPlatform large_arc = { { GPU ("Arc A770", INTEL, 512, 2400, .pci_bus = 2) } };
static const SpyPlatform rocm = { {
    GPU ("gfx1030", AMD, 30, 2475, .pci_bus = 3, .rocm_simd_width = 32),
    GPU ("gfx1103", AMD, 6, 2700, .pci_bus = 4, .rocm_simd_width = 32, .shares_memory = TRUE),
} };
/* The same two Radeons. Mesa counts their compute units singly, and calls both discrete. */
static const SpyPlatform mesa = { {
                                      GPU ("RX 6800", AMD, 60, 2475, .pci_bus = 3),
                                      GPU ("Radeon 780M", AMD, 12, 2700, .pci_bus = 4),
                                  },
  .name = "rusticl" };
static const SpyPlatform halves = { {
    GPU ("First half", NVIDIA, 14, 1400, .pci_bus = 1),
    GPU ("Second half", NVIDIA, 14, 1400, .pci_bus = 1),
} };
static const SpyPlatform llvmpipe = { { { "llvmpipe", CL_DEVICE_TYPE_CPU, .compute_units = 64 } },
  .name = "rusticl" };
static const SpyPlatform processor = {
  { { "Plain CPU", CL_DEVICE_TYPE_CPU, .compute_units = 2 } }
};

static const struct {
  const SpyPlatform *platforms[4];
  const char *devices;
  const char *wanted; /* best first */
} choices[] = {
  { { &small_arc, &cuda }, "auto", "RTX 3060, Arc A380" },
  { { &cuda, &large_arc }, "auto", "Arc A770, RTX 3060" },
  { { &small_arc, &cuda, &rocm }, "auto", "gfx1030, RTX 3060, Arc A380, gfx1103" },
  { { &mesa, &small_arc, &cuda }, "auto", "RX 6800, RTX 3060, Arc A380, Radeon 780M" },
  { { &mesa, &rocm }, "auto", "gfx1030, gfx1103" },
  { { &rocm, &mesa, &processor }, "gpu", "gfx1030, gfx1103" },
  { { &mesa, &rocm }, "all", "gfx1030, gfx1103, RX 6800, Radeon 780M" },
  { { &mesa, &rocm }, "radeon", "Radeon 780M" },
  { { &halves }, "auto", "First half, Second half" },
  { { &llvmpipe, &processor }, "auto", "Plain CPU" },
};

GST_START_TEST (chips_rank_by_speed_and_count_once)
{
  spy_show_platforms (choices[__i__].platforms);
  g_autoptr (GPtrArray) devices = ocl_device_find_all (choices[__i__].devices, NULL);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf (found, "%s%s", i ? ", " : "", ((OclDevice *) devices->pdata[i])->name);
  fail_unless_equals_string (found->str, choices[__i__].wanted);
  if (!g_str_equal (choices[__i__].devices, "all"))
    fail_unless (ocl_device_find (choices[__i__].devices, NULL) == devices->pdata[0]);
}
GST_END_TEST;

static void
show_devices (SpyDevice first, SpyDevice second)
{
  static SpyPlatform platform;
  static const SpyPlatform *const platforms[] = { &platform, NULL };

  platform = (SpyPlatform){ { first, second } };
  spy_show_platforms (platforms);
}

#define NO_DEVICE ((SpyDevice){ NULL })

static __typeof__ (&clGetKernelWorkGroupInfo) real_get_limit;

static cl_int
get_low_limit (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size,
    void *value, size_t *size_out)
{
  cl_int status = real_get_limit (kernel, device, what, size, value, size_out);

  if (what == CL_KERNEL_WORK_GROUP_SIZE)
    *(size_t *) value = 96;
  return status;
}

GST_START_TEST (kernel_with_a_lower_limit_is_refused_and_the_remedy_works)
{
  real_get_limit = spy_substitute (clGetKernelWorkGroupInfo, get_low_limit);
  show_devices ((SpyDevice){ "Tight", CL_DEVICE_TYPE_GPU, .vendor_id = 0x13b5 }, NO_DEVICE);
  g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! clsepia ! fakesink", 1);
  const char *error = pipeline_expect_error (pipeline);

  assert_mentions (error, "groups of 128");
  assert_mentions (error, "Tight has room for only 96");
  assert_mentions (error, "GST_CL_SHAPE=cpu");
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 0);
  g_clear_pointer (&pipeline, pipeline_free);
  assert_all_released ("the refusal");

  g_setenv ("GST_CL_SHAPE", "cpu", TRUE);
  g_autoptr (GPtrArray) frames = frames_of (1, "clsepia");
  fail_unless_equals_int (frames->len, 1);
}
GST_END_TEST;

/* Newer versions of PoCL say that no kernel needs any. */
static cl_int
get_local_need (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size,
    void *value, size_t *size_out)
{
  cl_int status = real_get_limit (kernel, device, what, size, value, size_out);

  if (what == CL_KERNEL_LOCAL_MEM_SIZE)
    *(cl_ulong *) value = 1024;
  return status;
}

GST_START_TEST (too_little_local_memory_is_named)
{
  real_get_limit = spy_substitute (clGetKernelWorkGroupInfo, get_local_need);
  show_devices ((SpyDevice){ "Tiny", CL_DEVICE_TYPE_CPU, .vendor_id = 0x13b5, .local_memory = 256 },
      NO_DEVICE);
  g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! clhistogram ! fakesink", 1);

  assert_mentions (pipeline_expect_error (pipeline), "local memory, and Tiny has 256");
}
GST_END_TEST;

GST_START_TEST (flow_fits_a_small_local_memory)
{
  static const Scene drift = { "drift", .dx = 1.3, .dy = -0.6 };
  static const char fields[] = "format=GRAY8,width=131,height=99";

  test_use_variant (__i__ % 2);
  show_devices ((SpyDevice){ "Roomy", CL_DEVICE_TYPE_GPU },
      (SpyDevice){ "Cramped", CL_DEVICE_TYPE_GPU, .vendor_id = 0x13b5,
          .local_memory = __i__ < 2 ? 8 << 10 : 16 << 10 });
  g_autoptr (Stream) roomy = stream_new ("clopticalflow display=none quality=fast device=Roomy");
  g_autoptr (Stream) cramped =
      stream_new ("clopticalflow display=none quality=fast device=Cramped");
  g_autoptr (Flow) wanted = flow_of_scene (roomy, &drift, fields);
  g_autoptr (Flow) found = flow_of_scene (cramped, &drift, fields);

  fail_unless (flow_distance (wanted, found) < 0.001, "%g", flow_distance (wanted, found));
}
GST_END_TEST;

/* Only a fused multiply-add sees what rounding takes from a product. */
GST_START_TEST (fma_is_a_product_and_a_sum_where_it_is_slow)
{
  static const char probe[] =
      "clkernel source=\"float4 effect (Pixel p) { float a = 1 + (p.x + 1) * 0x1p-13f;"
      " return (float4) ((float3) (fma (a, a, -(a * a)) != 0 ? 1.0f : 0.0f), 1); }\"";
  g_autoptr (Picture) dot = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 1, 1);

  show_devices ((SpyDevice){ "Unfused", CL_DEVICE_TYPE_CPU, .lacks_fma = TRUE }, NO_DEVICE);
  g_autoptr (Picture) lost = filter_picture (probe, dot, LAYOUT_DEFAULT);
  fail_unless (SAMPLE (&lost->planes[0], 0, 0) < 128);
}
GST_END_TEST;

GST_START_TEST (fusing_changes_no_byte_without_fma)
{
  static const char chain[] = "clgaussian sigma=1 ! clsepia";
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 45, 27);

  show_devices ((SpyDevice){ "Unfused", CL_DEVICE_TYPE_CPU, .lacks_fma = TRUE }, NO_DEVICE);
  g_autoptr (Picture) wanted = filter_step_by_step (chain, picture);
  g_autoptr (Picture) found = filter_picture (chain, picture, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "%s", chain);
}
GST_END_TEST;

/* Frames that the host writes, reads and writes in place, and that kernels read meanwhile. */
#define MAPPED_PIPELINE                                                                        \
  TEST_SOURCE " ! tee name=t ! queue ! clsepia ! tee name=u ! queue ! gamma gamma=2 ! clsepia" \
              " ! clhistory ! clsepia ! fakesink name=watched u. ! queue ! clsepia ! fakesink" \
              " u. ! queue ! videoflip method=vertical-flip ! fakesink"                        \
              " t. ! queue ! videoflip method=vertical-flip ! clsepia ! fakesink"

static GMutex maps_lock;
static GHashTable *map_flags;   /* of each cl_mem that is mapped, or has a map queued */
static GHashTable *kernel_args; /* of each cl_kernel, by index: its cl_mem, or some other bits */
static guint read_maps, write_maps, blocking_maps, shared_reads, clashes;

static __typeof__ (&clBuildProgram) real_build;
static __typeof__ (&clSetKernelArg) real_set_arg;
static __typeof__ (&clEnqueueNDRangeKernel) real_launch;
static __typeof__ (&clEnqueueMapBuffer) real_map;
static __typeof__ (&clEnqueueUnmapMemObject) real_unmap;

#define EVENTS cl_uint n_waits, const cl_event *waits, cl_event *event
enum { MAX_ARGS = 64 };

static cl_int
build_with_arg_info (cl_program program, cl_uint n, const cl_device_id *devices,
    const char *options, void (CL_CALLBACK *notify) (cl_program, void *), void *user_data)
{
  g_autofree char *more = g_strconcat (options, " -cl-kernel-arg-info", NULL);

  return real_build (program, n, devices, more, notify, user_data);
}

static cl_int
note_arg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&maps_lock);

  g_assert_cmpuint (index, <, MAX_ARGS);
  if (!g_hash_table_contains (kernel_args, kernel))
    g_hash_table_insert (kernel_args, kernel, g_new0 (cl_mem, MAX_ARGS));
  ((cl_mem *) g_hash_table_lookup (kernel_args, kernel))[index] =
      size == sizeof (cl_mem) ? *(const cl_mem *) value : NULL;
  return real_set_arg (kernel, index, size, value);
}

static cl_int
check_launch (cl_command_queue queue, cl_kernel kernel, cl_uint n, const size_t *offset,
    const size_t *global, const size_t *local, EVENTS)
{
  g_mutex_lock (&maps_lock);
  const cl_mem *args = g_hash_table_lookup (kernel_args, kernel);
  for (cl_uint i = 0; i < MAX_ARGS; i++) {
    gsize flags = GPOINTER_TO_SIZE (g_hash_table_lookup (map_flags, args[i]));
    cl_kernel_arg_type_qualifier type = 0;

    if (!flags)
      continue;
    clGetKernelArgInfo (kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type, &type, NULL);
    *(flags == CL_MAP_READ && (type & CL_KERNEL_ARG_TYPE_CONST) ? &shared_reads : &clashes) += 1;
  }
  g_mutex_unlock (&maps_lock);
  return real_launch (queue, kernel, n, offset, global, local, n_waits, waits, event);
}

static void *
note_map (cl_command_queue queue, cl_mem mem, cl_bool blocking, cl_map_flags flags, size_t offset,
    size_t size, EVENTS, cl_int *status)
{
  g_mutex_lock (&maps_lock);
  clashes += !g_hash_table_insert (map_flags, mem, GSIZE_TO_POINTER (flags));
  *(flags == CL_MAP_READ ? &read_maps : &write_maps) += 1;
  blocking_maps += blocking;
  g_mutex_unlock (&maps_lock);
  return real_map (queue, mem, blocking, flags, offset, size, n_waits, waits, event, status);
}

static cl_int
note_unmap (cl_command_queue queue, cl_mem mem, void *host, EVENTS)
{
  g_mutex_lock (&maps_lock);
  clashes += !g_hash_table_remove (map_flags, mem);
  g_mutex_unlock (&maps_lock);
  return real_unmap (queue, mem, host, n_waits, waits, event);
}

static void
play_on_integrated_gpu (void)
{
  map_flags = g_hash_table_new (NULL, NULL);
  kernel_args = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  real_build = spy_substitute (clBuildProgram, build_with_arg_info);
  real_set_arg = spy_substitute (clSetKernelArg, note_arg);
  real_launch = spy_substitute (clEnqueueNDRangeKernel, check_launch);
  real_map = spy_substitute (clEnqueueMapBuffer, note_map);
  real_unmap = spy_substitute (clEnqueueUnmapMemObject, note_unmap);
  show_devices ((SpyDevice){ "Built-in GPU", CL_DEVICE_TYPE_GPU, TRUE }, NO_DEVICE);

  g_autoptr (GPtrArray) frames = pipeline_finish (pipeline_new (MAPPED_PIPELINE, 40));
  fail_unless_equals_int (frames->len, 40);
  fail_unless (read_maps >= 40 && write_maps >= 40, "%u and %u maps", read_maps, write_maps);
}

GST_START_TEST (kernels_share_no_memory_with_a_writer)
{
  play_on_integrated_gpu ();
  fail_unless_equals_int (clashes, 0);
  fail_unless (shared_reads > 0, "no kernel read a frame that the host was reading");
  fail_unless_equals_int (g_hash_table_size (map_flags), 0);
}
GST_END_TEST;

/* None of OpenCL's own waits has a timeout. */
GST_START_TEST (integrated_gpu_is_only_polled)
{
  play_on_integrated_gpu ();
  fail_unless (spy_count ("clGetEventInfo") > 0);
  fail_unless_equals_int (spy_count ("clWaitForEvents"), 0);
  fail_unless_equals_int (spy_count ("clFinish"), 0);
  fail_unless_equals_int (blocking_maps, 0);
  fail_unless_equals_int (
      spy_count ("clEnqueueReadBuffer") + spy_count ("clEnqueueWriteBuffer"), 0);
}
GST_END_TEST;

static void
forget_choices (void)
{
  g_unsetenv ("GST_CL_DEVICE");
  g_unsetenv ("GST_CL_SHAPE");
  g_unsetenv ("GST_CL_TRANSFER");
}

static Suite *
vendors_suite (void)
{
  Suite *suite = suite_create ("vendors");
  TCase *tests = test_case_new (suite);

  tcase_add_checked_fixture (tests, forget_choices, NULL);
  tcase_add_loop_test (tests, chips_rank_by_speed_and_count_once, 0, G_N_ELEMENTS (choices));
  tcase_add_test (tests, kernel_with_a_lower_limit_is_refused_and_the_remedy_works);
  tcase_add_test (tests, too_little_local_memory_is_named);
  tcase_add_test (tests, fma_is_a_product_and_a_sum_where_it_is_slow);
  tcase_add_test (tests, kernels_share_no_memory_with_a_writer);
  tcase_add_test (tests, integrated_gpu_is_only_polled);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_test (tests, fusing_changes_no_byte_without_fma);
    tcase_add_loop_test (tests, flow_fits_a_small_local_memory, 0, test_count (0, 1, 4));
  }
  return suite;
}

TEST_MAIN (vendors);
