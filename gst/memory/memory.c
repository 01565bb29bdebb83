/* A GstMemory that holds a device frame, and maps on the host like any other. */
#include "memory.h"

#include "opencl/fusion/planner.h"
#include "opencl/memory/foreign.h"

#include <string.h>

typedef struct {
  GstMemory base;

  /* The rest is unused in a share, which goes to its parent. */
  OclContext *context;
  GstCLElementLink *link;
  GMutex lock;
  OclFrame *frame;   /* NULL if the host has written since */
  OclBuffer *buffer; /* NULL if the frame has not been asked for its own yet */
  guint write_maps;
  guint8 *written; /* what those maps point to */
  guint8 *rescued; /* a host copy in place of both, once the device has failed */
} Memory;

G_DECLARE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST_CL, ALLOCATOR, GstAllocator)

struct _GstCLAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (GstCLAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

static Memory *
get_root (GstMemory *memory)
{
  return (Memory *) (memory->parent ? memory->parent : memory);
}

/* Needs the lock. */
static gboolean
need_buffer (Memory *self, GError **error)
{
  OclBuffer *made;

  if (self->buffer)
    return TRUE;
  if (!self->frame) {
    self->buffer = ocl_buffer_new (self->context, self->base.maxsize);
    return TRUE;
  }
  made = ocl_frame_realize (self->frame, error);
  self->buffer = made ? ocl_buffer_ref (made) : NULL;
  return made != NULL;
}

/* Needs the lock. */
static OclBuffer *
duplicate_buffer (Memory *self, GError **error)
{
  g_autoptr (OclBuffer) copy = ocl_buffer_new (self->context, self->base.maxsize);
  const guint8 *from = self->write_maps > 0 ? self->written : ocl_buffer_read (self->buffer, error);
  guint8 *to = from ? ocl_buffer_write (copy, error) : NULL;

  if (!to)
    return NULL;
  memcpy (to, from, self->base.maxsize);
  return g_steal_pointer (&copy);
}

/* Needs the lock. */
static gpointer
map_buffer (Memory *self, gboolean writes, GError **error)
{
  if (!need_buffer (self, error))
    return NULL;
  if (self->frame)
    gst_cl_element_link_note_map (self->link);
  if (!writes)
    return (gpointer) ocl_buffer_read (self->buffer, error);

  g_clear_pointer (&self->frame, ocl_frame_unref);
  if (!ocl_buffer_is_exclusive (self->buffer)) {
    OclBuffer *copy = duplicate_buffer (self, error);

    if (!copy)
      return NULL;
    ocl_buffer_unref (self->buffer);
    self->buffer = copy;
  }
  return ocl_buffer_write (self->buffer, error);
}

/* Needs the lock. Moves the contents to plain memory, unless they were lost with the device. */
static guint8 *
rescue (Memory *self, gboolean has_contents)
{
  const guint8 *contents =
      has_contents && self->buffer ? ocl_buffer_read (self->buffer, NULL) : NULL;

  if (contents || !has_contents)
    self->rescued = g_try_malloc0 (self->base.maxsize);
  if (contents && self->rescued)
    memcpy (self->rescued, contents, self->base.maxsize);
  return self->rescued;
}

static gpointer
map_root (Memory *self, gboolean writes, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean has_contents = self->frame || self->buffer;
  guint8 *data = self->rescued ? self->rescued
      : self->write_maps > 0   ? self->written
                               : map_buffer (self, writes, error);

  if (!data && gst_cl_element_link_outlives_device (self->link))
    data = rescue (self, has_contents);
  if (data && writes) {
    self->written = data;
    self->write_maps++;
  }
  return data;
}

/* Many elements go on after a failed map, and crash on its NULL. So once the pipeline has been told
 * that it has failed, they get zeros. If nobody is left to tell, the map fails. */
static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  Memory *self = get_root (memory);
  g_autoptr (GError) error = NULL;
  gpointer data = map_root (self, (info->flags & GST_MAP_WRITE) != 0, &error);

  info->user_data[0] = NULL;
  if (!data && gst_cl_element_link_fail (self->link, error))
    data = info->user_data[0] = g_try_malloc0 (self->base.maxsize);
  return data;
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  Memory *self = get_root (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (info->user_data[0])
    g_free (info->user_data[0]);
  else if (info->flags & GST_MAP_WRITE)
    self->write_maps--;
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *share = (GstMemory *) g_new0 (Memory, 1);

  gst_memory_init (share, GST_MINI_OBJECT_FLAGS (memory) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
      memory->allocator, &get_root (memory)->base, memory->maxsize, memory->align,
      memory->offset + offset, size < 0 ? memory->size - offset : (gsize) size);
  return share;
}

/* The copy shares the contents until either is written. */
static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  Memory *self = get_root (memory);
  Memory *copy = (Memory *) gst_cl_memory_new (self->context, self->link, memory->maxsize);
  g_autoptr (GError) error = NULL;

  copy->base.offset = memory->offset + offset;
  copy->base.size = size < 0 ? memory->size - offset : (gsize) size;
  g_mutex_lock (&self->lock);
  if (self->rescued)
    copy->rescued = g_memdup2 (self->rescued, self->base.maxsize);
  else if (self->frame)
    copy->frame = ocl_frame_ref (self->frame);
  else if (self->write_maps > 0)
    copy->buffer = duplicate_buffer (self, &error);
  else if (self->buffer)
    copy->buffer = ocl_buffer_ref (self->buffer);
  g_mutex_unlock (&self->lock);
  if (!error)
    return &copy->base;
  gst_cl_element_link_fail (self->link, error);
  gst_memory_unref (&copy->base);
  return NULL;
}

static void
allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  Memory *self = (Memory *) memory;

  if (self->context) {
    gst_cl_memory_set_frame (memory, NULL);
    g_mutex_clear (&self->lock);
    gst_cl_element_link_unref (self->link);
    ocl_context_unref (self->context);
  }
  g_free (self);
}

static void
gst_cl_allocator_class_init (GstCLAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = allocator_free;
}

static void
gst_cl_allocator_init (GstCLAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = GST_CL_MEMORY_TYPE;
  allocator->mem_map_full = memory_map;
  allocator->mem_unmap_full = memory_unmap;
  allocator->mem_share = memory_share;
  allocator->mem_copy = memory_copy;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC | GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

static gpointer
make_allocator (gpointer unused)
{
  return gst_object_ref_sink (g_object_new (gst_cl_allocator_get_type (), NULL));
}

GstMemory *
gst_cl_memory_new (OclContext *context, GstCLElementLink *link, gsize size)
{
  static GOnce allocator = G_ONCE_INIT;
  Memory *self = g_new0 (Memory, 1);

  gst_memory_init (
      &self->base, 0, g_once (&allocator, make_allocator, NULL), NULL, size, 0, 0, size);
  self->context = ocl_context_ref (context);
  self->link = gst_cl_element_link_ref (link);
  g_mutex_init (&self->lock);
  return &self->base;
}

gboolean
gst_cl_memory_reserve (GstMemory *memory, const OclGeometry *geometry)
{
  Memory *self = get_root (memory);
  g_autoptr (GError) error = NULL;
  guint8 *data = map_root (self, TRUE, &error);

  if (!data) {
    gst_cl_element_link_fail (self->link, error);
    return FALSE;
  }
  ocl_geometry_clear_padding (geometry, data, memory->maxsize);
  self->write_maps--;
  return TRUE;
}

GstBuffer *
gst_cl_buffer_new_from_frame (OclFrame *frame, GstMemory *beside)
{
  GstCLElementLink *link =
      beside ? gst_cl_element_link_ref (get_root (beside)->link) : gst_cl_element_link_new (NULL);
  GstMemory *memory = gst_cl_memory_new (
      ocl_frame_get_context (frame), link, ocl_frame_get_geometry (frame)->size_bytes);
  GstBuffer *buffer = gst_buffer_new ();

  gst_cl_element_link_unref (link);
  gst_cl_memory_set_frame (memory, frame);
  gst_buffer_append_memory (buffer, memory);
  return buffer;
}

gboolean
gst_is_cl_memory (GstMemory *memory)
{
  return memory->allocator && GST_CL_IS_ALLOCATOR (memory->allocator);
}

gboolean
gst_cl_memory_holds_frame (GstMemory *memory)
{
  g_autoptr (GMutexLocker) locker =
      gst_is_cl_memory (memory) ? g_mutex_locker_new (&get_root (memory)->lock) : NULL;

  return locker && get_root (memory)->frame;
}

void
gst_cl_memory_set_frame (GstMemory *memory, OclFrame *frame)
{
  Memory *self = get_root (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_clear_pointer (&self->buffer, ocl_buffer_unref);
  g_clear_pointer (&self->frame, ocl_frame_unref);
  g_clear_pointer (&self->rescued, g_free);
  self->frame = frame ? ocl_frame_ref (frame) : NULL;
}

gboolean
gst_cl_memory_is_in (GstMemory *memory, const OclContext *context)
{
  return gst_is_cl_memory (memory) && get_root (memory)->context == context && memory->offset == 0;
}

OclFrame *
gst_cl_memory_get_frame (GstMemory *memory, OclContext *context, const OclGeometry *geometry)
{
  Memory *self = get_root (memory);
  g_autoptr (GMutexLocker) locker = NULL;

  if (!gst_cl_memory_is_in (memory, context) || memory->size < geometry->size_bytes)
    return NULL;

  locker = g_mutex_locker_new (&self->lock);
  if (self->rescued)
    return NULL;
  if (self->frame && ocl_geometry_equal (ocl_frame_get_geometry (self->frame), geometry))
    return ocl_frame_ref (self->frame);
  /* After a failure the caller copies the memory, and that map reports the error. */
  if (self->write_maps > 0 || !need_buffer (self, NULL))
    return NULL;
  g_clear_pointer (&self->frame, ocl_frame_unref);
  self->frame = ocl_frame_new (context, geometry, self->buffer);
  return ocl_frame_ref (self->frame);
}

OclFrame *
gst_cl_memory_recall_frame (GstMemory *memory)
{
  Memory *self = get_root (memory);
  g_autoptr (GMutexLocker) locker = NULL;

  if (!gst_is_cl_memory (memory))
    return NULL;
  locker = g_mutex_locker_new (&self->lock);
  return self->frame ? ocl_frame_ref (self->frame) : NULL;
}

cl_mem
gst_cl_memory_lend (GstMemory *memory, cl_event *ready, GError **error)
{
  Memory *self = get_root (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->write_maps > 0 || self->rescued) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "This buffer is only on the host, because %s.",
        self->rescued ? "its device has failed. Map it"
                      : "it is mapped for writing. Unmap it first");
    return NULL;
  }
  return need_buffer (self, error) ? ocl_foreign_lend (self->context, self->buffer, ready, error)
                                   : NULL;
}

gboolean
gst_cl_memory_launch (GstMemory *memory, gboolean download, GError **error)
{
  Memory *self = get_root (memory);
  g_autoptr (GMutexLocker) locker = NULL;

  if (!gst_is_cl_memory (memory))
    return TRUE;
  locker = g_mutex_locker_new (&self->lock);
  if (!need_buffer (self, error))
    return FALSE;
  download |= gst_cl_element_link_expects_map (self->link);
  return !download || ocl_buffer_start_download (self->buffer, error);
}
