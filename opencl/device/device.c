/* Lists the machine's OpenCL devices, and finds one by name. */
#include "device.h"

#include "chip.h"

#include "pocl-cache.h"

#include <CL/cl_ext.h>
#include <string.h>

enum { MAX_PLATFORMS = 64, MAX_PLATFORM_DEVICES = 256, MAX_TEXT = 1024 };
enum { LEAST_MODEL_NUMBER = 100 };

static GMutex list_lock;
static GPtrArray *known_devices, *sub_devices;

char *
ocl_device_format_uuid (const guint8 *bytes)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < CL_UUID_SIZE_KHR; i++)
    g_string_append_printf (
        text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
  return g_string_free (text, FALSE);
}

static char *
get_uuid (cl_device_id id)
{
  guint8 bytes[CL_UUID_SIZE_KHR];

  return clGetDeviceInfo (id, CL_DEVICE_UUID_KHR, sizeof bytes, bytes, NULL)
      ? NULL
      : ocl_device_format_uuid (bytes);
}

/* Returns NULL for a device that cannot run kernels built from source. */
static OclDevice *
describe_device (cl_platform_id platform, cl_device_id id, GError **problem)
{
  OclDevice device = { .platform = platform, .id = id };
  char name[MAX_TEXT] = "", version[MAX_TEXT] = "", driver[MAX_TEXT] = "";
  char platform_name[MAX_TEXT] = "";
  cl_device_fp_config floats = 0;
  cl_device_type type = 0;
  cl_bool available = FALSE, compiles = FALSE, unified = FALSE, little_endian = FALSE;
  const struct {
    cl_device_info what;
    size_t size;
    void *value;
  } questions[] = {
    { CL_DEVICE_NAME, sizeof name - 1, name },
    { CL_DEVICE_VERSION, sizeof version - 1, version },
    { CL_DRIVER_VERSION, sizeof driver - 1, driver },
    { CL_DEVICE_TYPE, sizeof type, &type },
    { CL_DEVICE_AVAILABLE, sizeof available, &available },
    { CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles },
    { CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified },
    { CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian },
    { CL_DEVICE_VENDOR_ID, sizeof (cl_uint), &device.vendor_id },
    { CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats },
    { CL_DEVICE_MAX_COMPUTE_UNITS, sizeof (cl_uint), &device.compute_units },
    { CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof (cl_uint), &device.clock_mhz },
    { CL_DEVICE_GLOBAL_MEM_SIZE, sizeof (cl_ulong), &device.memory_bytes },
    { CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof (cl_ulong), &device.max_buffer_bytes },
    { CL_DEVICE_LOCAL_MEM_SIZE, sizeof (cl_ulong), &device.local_bytes },
    { CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof (size_t), &device.max_group_items },
    { CL_DEVICE_MAX_PARAMETER_SIZE, sizeof (size_t), &device.max_argument_bytes },
  };

  for (guint i = 0; i < G_N_ELEMENTS (questions); i++) {
    cl_int status =
        clGetDeviceInfo (id, questions[i].what, questions[i].size, questions[i].value, NULL);

    if (status != CL_SUCCESS) {
      g_clear_error (problem);
      ocl_error_set_call (problem, "clGetDeviceInfo", *name ? name : "a device", status);
      return NULL;
    }
  }
  if (!available || !compiles || !little_endian || g_str_has_prefix (version, "OpenCL 1.0") ||
      g_str_has_prefix (version, "OpenCL 1.1"))
    return NULL;

  device.name = g_utf8_make_valid (g_strstrip (name), -1);
  device.driver = g_strconcat (version, " ", driver, NULL);
  if (g_regex_match_simple ("pocl", device.driver, G_REGEX_CASELESS, 0))
    device.pocl_version = (guint) CLAMP (g_ascii_strtoull (driver, NULL, 10), 1, G_MAXUINT);
  clGetPlatformInfo (platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
  device.is_rusticl = g_str_equal (platform_name, "rusticl");
  device.has_fma = (floats & CL_FP_FMA) != 0;
  device.uuid = get_uuid (id);
  device.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  device.is_gpu = !device.is_cpu && (type & CL_DEVICE_TYPE_GPU) != 0;
  device.shares_memory = device.is_cpu || unified;
  ocl_chip_describe (&device);
  return g_memdup2 (&device, sizeof device);
}

static OclDevice *
look_up (const GPtrArray *devices, cl_device_id id)
{
  for (guint i = 0; i < devices->len; i++) {
    if (((const OclDevice *) devices->pdata[i])->id == id)
      return devices->pdata[i];
  }
  return NULL;
}

static void
add_platform (GPtrArray *devices, cl_platform_id platform, GError **problem)
{
  cl_device_id ids[MAX_PLATFORM_DEVICES];
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, G_N_ELEMENTS (ids), ids, &count);

  if (status != CL_SUCCESS) {
    if (status != CL_DEVICE_NOT_FOUND && !*problem)
      ocl_error_set_call (problem, "clGetDeviceIDs", "a driver", status);
    return;
  }
  for (guint i = 0; i < MIN (count, G_N_ELEMENTS (ids)); i++) {
    /* Two .icd files that name one driver make the loader list its devices twice. */
    OclDevice *device =
        look_up (devices, ids[i]) ? NULL : describe_device (platform, ids[i], problem);

    if (device) {
      device->index = devices->len;
      g_ptr_array_add (devices, device);
    }
  }
}

const GPtrArray *
ocl_device_list (GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&list_lock);
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (GError) problem = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  cl_int status;

  if (known_devices)
    return known_devices;

  devices = g_ptr_array_new ();
  status = clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &count);
  if (status != CL_SUCCESS && status != CL_PLATFORM_NOT_FOUND_KHR)
    ocl_error_set_call (&problem, "clGetPlatformIDs", "this machine", status);
  for (guint i = 0; status == CL_SUCCESS && i < MIN (count, G_N_ELEMENTS (platforms)); i++)
    add_platform (devices, platforms[i], &problem);

  for (guint i = 0;
       devices->len == 0 && status == CL_SUCCESS && i < MIN (count, G_N_ELEMENTS (platforms));
       i++) {
    if (ocl_platform_is_pocl (platforms[i]) && !ocl_pocl_check_cache (error))
      return NULL;
  }
  if (devices->len == 0) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_NO_DEVICE,
        "There is no OpenCL 1.2 device. Install your GPU's OpenCL driver (on Debian "
        "nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd), or install pocl-opencl-icd to "
        "run on the CPU.%s%s",
        problem ? " " : "", problem ? problem->message : "");
    return NULL;
  }
  ocl_chip_mark_duplicates (devices);
  known_devices = g_steal_pointer (&devices);
  return known_devices;
}

/* The device is retained for good, so that no other gets its id. */
static OclDevice *
describe_sub_device (cl_device_id id)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&list_lock);
  OclDevice *device;
  cl_platform_id platform;

  if (!sub_devices)
    sub_devices = g_ptr_array_new ();
  device = look_up (sub_devices, id);
  if (device || clGetDeviceInfo (id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL))
    return device;
  device = describe_device (platform, id, NULL);
  if (device) {
    clRetainDevice (id);
    g_ptr_array_add (sub_devices, device);
  }
  return device;
}

/* PoCL lists the parent of a sub-device as the context's device. */
static gboolean
is_part_of (cl_device_id id, cl_device_id whole)
{
  while (id && id != whole) {
    if (clGetDeviceInfo (id, CL_DEVICE_PARENT_DEVICE, sizeof (cl_device_id), &id, NULL))
      return FALSE;
  }
  return id != NULL;
}

OclDevice *
ocl_device_of_context (cl_context context, cl_device_id id, GError **error)
{
  const GPtrArray *devices = ocl_device_list (error);
  cl_device_id ids[MAX_PLATFORM_DEVICES] = { NULL };
  OclDevice *device = NULL;

  if (!devices)
    return NULL;
  clGetContextInfo (context, CL_CONTEXT_DEVICES, sizeof ids, ids, NULL);
  if (!id)
    id = ids[0];
  for (guint i = 0; !device && i < G_N_ELEMENTS (ids) && ids[i]; i++) {
    if (is_part_of (id, ids[i]))
      device = look_up (devices, id) ? look_up (devices, id) : describe_sub_device (id);
  }
  if (!device)
    g_set_error (error, OCL_ERROR, OCL_ERROR_NO_DEVICE,
        "That cl_context has no such device with OpenCL 1.2 and a compiler. Give a device that the "
        "context was made with.");
  return device;
}

static gboolean
answers_to (const OclDevice *device, const char *lower_name)
{
  g_autofree char *own = g_ascii_strdown (device->name, -1);

  if (!*lower_name || g_str_equal (lower_name, "auto"))
    return TRUE;
  if (g_str_equal (lower_name, "gpu"))
    return device->is_gpu;
  if (g_str_equal (lower_name, "cpu"))
    return device->is_cpu;
  /* nvidia-smi prints UUIDs with this prefix. */
  if (g_strcmp0 (device->uuid, lower_name + (g_str_has_prefix (lower_name, "gpu-") ? 4 : 0)) == 0)
    return TRUE;
  /* A small number is an index, never part of a name: "1" must not match an H100. */
  if (g_ascii_string_to_unsigned (lower_name, 10, 0, LEAST_MODEL_NUMBER - 1, NULL, NULL))
    return FALSE;
  return strstr (own, lower_name) != NULL;
}

OclDevice *
ocl_device_find (const char *name, GError **error)
{
  const GPtrArray *devices = ocl_device_list (error);
  g_autofree char *wanted = NULL;
  g_autoptr (GString) real = NULL;
  OclDevice *best = NULL;
  guint64 index;

  if (!devices)
    return NULL;
  if (!name)
    name = g_getenv ("GST_CL_DEVICE");
  wanted = g_strstrip (g_ascii_strdown (name ? name : "auto", -1));
  if (g_ascii_string_to_unsigned (wanted, 10, 0, devices->len - 1, &index, NULL))
    return devices->pdata[index];

  real = g_string_new (NULL);
  for (guint i = 0; i < devices->len; i++) {
    OclDevice *device = devices->pdata[i];

    if (answers_to (device, wanted) && (!best || ocl_chip_rank (device) > ocl_chip_rank (best)))
      best = device;
    g_string_append_printf (real, "%s%u: %s", i ? "; " : "", i, device->name);
  }
  if (!best)
    g_set_error (error, OCL_ERROR, OCL_ERROR_NO_DEVICE,
        "There is no OpenCL device \"%s\". Give auto, or the index or a part of the name of one "
        "of these: %s.",
        name, real->str);
  return best;
}

static gint
compare_rank (gconstpointer a, gconstpointer b)
{
  guint64 first = ocl_chip_rank (*(OclDevice *const *) a),
          second = ocl_chip_rank (*(OclDevice *const *) b);

  return (first < second) - (first > second);
}

static gboolean
add_named (GPtrArray *found, const GPtrArray *ranked, const char *name, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  gboolean all = g_str_equal (lower, "all"), automatic = !*lower || g_str_equal (lower, "auto");
  const OclDevice *best = ocl_device_find (all ? "auto" : name, error);
  gboolean by_index = g_ascii_string_to_unsigned (lower, 10, 0, ranked->len - 1, NULL, NULL);

  for (guint i = 0; best && i < ranked->len; i++) {
    OclDevice *device = ranked->pdata[i];
    gboolean named = automatic ? device->is_gpu == best->is_gpu && device->is_cpu == best->is_cpu
                               : !by_index && answers_to (device, lower);

    named &= device->is_duplicate == best->is_duplicate;
    if ((all || named || device == best) && !g_ptr_array_find (found, device, NULL))
      g_ptr_array_add (found, device);
  }
  return best != NULL;
}

GPtrArray *
ocl_device_find_all (const char *names, GError **error)
{
  const GPtrArray *devices = ocl_device_list (error);
  g_auto (GStrv) list = g_strsplit (names ? names : "", ",", -1);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  g_autoptr (GPtrArray) ranked = NULL;

  if (!devices)
    return NULL;
  ranked = g_ptr_array_copy ((GPtrArray *) devices, NULL, NULL);
  g_ptr_array_sort (ranked, compare_rank);
  for (char **name = list; *name; name++) {
    if (*g_strstrip (*name) && !add_named (found, ranked, *name, error))
      return NULL;
  }
  if (found->len == 0)
    add_named (found, ranked, "auto", NULL);
  return g_steal_pointer (&found);
}
