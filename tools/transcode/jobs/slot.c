/* Spreads the processes of one user on one machine over its devices, by a lock on a file for each
 * process. GNU parallel's slot numbers cannot: they run across all the machines of a cluster. */
#include "slot.h"

#include "tools/transcode/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Returns 0, or an errno. With no runtime folder the files are in the home, which machines share.
 */
static int
claim (const char *folder, const OclDevice *device, guint turn)
{
  g_autofree char *index = g_strdup_printf ("%u", device->index);
  g_autofree char *path = g_strdup_printf (
      "%s/%s-%s-%u", folder, g_get_host_name (), device->uuid ? device->uuid : index, turn);
  int fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

  if (fd >= 0 && flock (fd, LOCK_EX | LOCK_NB) == 0)
    return 0;

  int code = errno;
  if (fd >= 0)
    close (fd);
  return code;
}

OclDevice *
tool_slot_claim (GError **error)
{
  g_autoptr (GPtrArray) devices = ocl_device_find_all ("auto", error);
  g_autofree char *folder = g_build_filename (g_get_user_runtime_dir (), "gst-opencl-slots", NULL);

  if (!devices)
    return NULL;

  int code = g_mkdir_with_parents (folder, 0700) == 0 ? EWOULDBLOCK : errno;
  for (guint i = 0; code == EWOULDBLOCK; i++) {
    OclDevice *device = devices->pdata[i % devices->len];

    code = claim (folder, device, i / devices->len);
    if (code == 0)
      return device;
  }
  tool_fail (error, "Cannot lock a file in %s: %s. Set XDG_RUNTIME_DIR to a local folder.", folder,
      g_strerror (code));
  return NULL;
}
