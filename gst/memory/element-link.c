/* Links a memory to the element that made it. */
#include "element-link.h"

#include "opencl/device/error.h"

#include <string.h>

/* After a map, this many frames are downloaded in advance. The bound keeps one screenshot from
 * costing a download of every later frame. */
enum { FRAMES_EXPECTED_AFTER_MAP = 64 };

struct _GstCLElementLink {
  GWeakRef element;
  const char *device; /* or NULL */
  gint failed;
  gint frames_expected;
  gboolean outlives_device;
};

/* Stores @cause on the element's pipeline, and returns whether it was there already. A failing
 * device fails every element on it, and the application should get one error. NULL clears it. */
static gboolean
pipeline_remember (GstElement *element, const char *cause)
{
  static GMutex lock;
  const char *key = "gst-cl-last-error";
  g_autoptr (GstObject) top = gst_object_ref (element);
  gboolean known;

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  g_mutex_lock (&lock);
  known = g_strcmp0 (g_object_get_data (G_OBJECT (top), key), cause) == 0;
  g_object_set_data_full (G_OBJECT (top), key, g_strdup (cause), g_free);
  g_mutex_unlock (&lock);
  return known;
}

GstCLElementLink *
gst_cl_element_link_new (GstElement *element)
{
  GstCLElementLink *link = g_atomic_rc_box_new0 (GstCLElementLink);

  if (element)
    pipeline_remember (element, NULL);
  g_weak_ref_init (&link->element, element);
  return link;
}

void
gst_cl_element_link_set_device (GstCLElementLink *link, const char *name)
{
  link->device = name;
}

GstCLElementLink *
gst_cl_element_link_ref (GstCLElementLink *link)
{
  return g_atomic_rc_box_acquire (link);
}

static void
link_clear (gpointer link)
{
  g_weak_ref_clear (&((GstCLElementLink *) link)->element);
}

void
gst_cl_element_link_unref (GstCLElementLink *link)
{
  g_atomic_rc_box_release_full (link, link_clear);
}

void
gst_cl_element_link_close (GstCLElementLink *link)
{
  g_weak_ref_set (&link->element, NULL);
  gst_cl_element_link_unref (link);
}

gboolean
gst_cl_element_link_fail (GstCLElementLink *link, const GError *error)
{
  const struct {
    GQuark domain;
    gint code;
  } kinds[] = {
    [OCL_ERROR_NO_DEVICE] = { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND },
    [OCL_ERROR_CALL] = { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED },
    [OCL_ERROR_BUILD] = { GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED },
    [OCL_ERROR_LIMIT] = { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT },
    [OCL_ERROR_INPUT] = { GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT },
  };
  g_autoptr (GstElement) element = g_weak_ref_get (&link->element);
  /* What follows the first line, such as a build log, is detail. */
  gsize length = strcspn (error->message, "\n");
  /* A failure that is not posted, since an earlier one was, returns only after that one. */
  static GRecMutex posting;
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&posting);

  if (error->code == OCL_ERROR_CANCELLED)
    return FALSE;
  if (!g_atomic_int_compare_and_exchange (&link->failed, FALSE, TRUE) || !element ||
      (error->code == OCL_ERROR_CALL &&
          pipeline_remember (element, link->device ? link->device : error->message))) {
    GST_WARNING_OBJECT (element, "%s", error->message);
    return element != NULL;
  }
  gst_element_message_full (element, GST_MESSAGE_ERROR, kinds[error->code].domain,
      kinds[error->code].code, g_strndup (error->message, length),
      error->message[length] ? g_strdup (error->message + length + 1) : NULL, __FILE__,
      GST_FUNCTION, __LINE__);
  return TRUE;
}

gboolean
gst_cl_element_link_has_failed (GstCLElementLink *link)
{
  return g_atomic_int_get (&link->failed);
}

void
gst_cl_element_link_note_map (GstCLElementLink *link)
{
  g_atomic_int_set (&link->frames_expected, FRAMES_EXPECTED_AFTER_MAP);
}

gboolean
gst_cl_element_link_expects_map (GstCLElementLink *link)
{
  return g_atomic_int_get (&link->frames_expected) > 0 &&
      g_atomic_int_add (&link->frames_expected, -1) > 0;
}

void
gst_cl_element_link_set_outlives_device (GstCLElementLink *link)
{
  link->outlives_device = TRUE;
}

gboolean
gst_cl_element_link_outlives_device (const GstCLElementLink *link)
{
  return link->outlives_device;
}
