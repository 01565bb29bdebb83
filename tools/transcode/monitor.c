/* How the parts of a job report errors and notes, and learn that they should stop. */
#include "monitor.h"

gboolean
tool_fail (GError **error, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_propagate_error (error,
      g_error_new_valist (g_quark_from_static_string ("gst-cl-transcode"), 0, format, values));
  va_end (values);
  return FALSE;
}

void
tool_note (const ToolMonitor *monitor, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_autofree char *note = g_strdup_vprintf (format, values);
  va_end (values);

  /* A note may quote a file's tags, which must not steer the terminal. */
  for (char *at = note; *at; at++)
    *at = g_ascii_iscntrl (*at) ? ' ' : *at;
  if (!monitor->notes || g_ptr_array_find_with_equal_func (monitor->notes, note, g_str_equal, NULL))
    return;
  if (monitor->on_note)
    monitor->on_note (note, monitor->user_data);
  g_ptr_array_add (monitor->notes, g_steal_pointer (&note));
}

gboolean
tool_monitor_check (const ToolMonitor *monitor, GError **error)
{
  return !monitor->check || monitor->check (monitor->user_data, error);
}
