/* gst-cl-devices: lists the OpenCL devices, under the names that `device` and `devices` accept. */
#include "opencl/device/device.h"

#include <locale.h>
#include <stdlib.h>

static const char *
get_kind (const OclDevice *device)
{
  if (device->is_gpu)
    return device->shares_memory ? "integrated GPU" : "discrete GPU";
  return device->is_cpu ? "CPU" : "accelerator";
}

static void
print_device (const OclDevice *device, gboolean is_default, gboolean is_shared)
{
  g_autofree char *memory = g_format_size_full (device->memory_bytes, G_FORMAT_SIZE_IEC_UNITS);

  g_print ("%u: %s\n", device->index, device->name);
  g_print ("   kind     %s, %u compute unit%s, %s\n", get_kind (device), device->compute_units,
      device->compute_units == 1 ? "" : "s", memory);
  g_print ("   driver   %s\n", device->driver);
  if (device->uuid)
    g_print ("   uuid     %s\n", device->uuid);
  if (is_default || is_shared)
    g_print ("   used by  %s%s%s\n", is_default ? "device=auto" : "",
        is_default && is_shared ? ", " : "", is_shared ? "devices=auto" : "");
}

static gboolean
list_devices (GError **error)
{
  const GPtrArray *devices = ocl_device_list (error);
  g_autoptr (GPtrArray) shared = devices ? ocl_device_find_all ("auto", error) : NULL;
  const OclDevice *usual = shared ? ocl_device_find (NULL, error) : NULL;

  for (guint i = 0; shared && i < devices->len; i++)
    print_device (devices->pdata[i], devices->pdata[i] == usual,
        g_ptr_array_find (shared, devices->pdata[i], NULL));
  return usual != NULL;
}

static gboolean
count_devices (GError **error)
{
  g_autoptr (GPtrArray) shared = ocl_device_find_all ("auto", error);

  if (shared)
    g_print ("%u\n", shared->len);
  return shared != NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  gboolean count = FALSE;
  const GOptionEntry entries[] = {
    { "count", 0, 0, G_OPTION_ARG_NONE, &count,
        "Print only the number of GPUs, or else of CPU devices" },
    { NULL },
  };

  setlocale (LC_ALL, "");
  g_option_context_set_summary (options,
      "Lists the OpenCL devices. The properties device and devices, and GST_CL_DEVICE, take\n"
      "the number, the UUID or any part of the name.");
  g_option_context_add_main_entries (options, entries, NULL);
  if (g_option_context_parse (options, &argc, &argv, &error) && argc == 1 &&
      (count ? count_devices (&error) : list_devices (&error)))
    return EXIT_SUCCESS;
  g_printerr ("gst-cl-devices: %s\n", error ? error->message : "It takes no arguments.");
  return EXIT_FAILURE;
}
