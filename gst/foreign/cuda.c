/* GStreamer's CUDA memory. Its library has no stable headers, so the few functions that are needed
 * are looked up at run time. */
#include "cuda.h"

#include "opencl/cuda/transfer.h"

#include <dlfcn.h>

#define CONTEXT_TYPE "gst.cuda.context"

typedef struct {
  GstObject *(*new_context) (guint device);
  GstContext *(*wrap_context) (GstObject *context);
  GstBufferPool *(*new_pool) (GstObject *context);
  void (*sync) (GstMemory *memory); /* from 1.24 on, whose elements may push unfinished frames */
} Library;

static gpointer
load (gpointer unused)
{
  static Library library;
  gpointer handle = dlopen ("libgstcuda-1.0.so.0", RTLD_LAZY);
  gboolean (*load_driver) (void) = handle ? dlsym (handle, "gst_cuda_load_library") : NULL;

  if (!load_driver || !load_driver () || !ocl_cuda_get_driver ())
    return &library;
  ((void (*) (void)) dlsym (handle, "gst_cuda_memory_init_once")) ();
  library = (Library){ dlsym (handle, "gst_cuda_context_new"),
    dlsym (handle, "gst_context_new_cuda_context"), dlsym (handle, "gst_cuda_buffer_pool_new"),
    dlsym (handle, "gst_cuda_memory_sync") };
  return &library;
}

static const Library *
get_library (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}

static gboolean
map_rows (GstVideoFrame *frame, GstBuffer *buffer, const GstVideoInfo *info, GstMapFlags flags,
    const GstCLRows *rows, guint count, OclCudaRows *mapped)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  if (!gst_video_frame_map (
          frame, info, buffer, flags | GST_CL_MAP_CUDA | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return FALSE;
  /* An application may bring an allocator of its own with this type of memory. */
  if (g_str_equal (G_OBJECT_TYPE_NAME (memory->allocator), "GstCudaAllocator") &&
      get_library ()->sync)
    get_library ()->sync (memory);
  for (guint i = 0; i < count; i++) {
    gsize pitch = GST_VIDEO_FRAME_PLANE_STRIDE (frame, rows[i].plane);

    mapped[i] = (OclCudaRows){ GPOINTER_TO_SIZE (frame->data[rows[i].plane]) +
          rows[i].first_row * pitch + rows[i].first_byte,
      pitch, rows[i].offset, rows[i].stride, rows[i].row_bytes, rows[i].rows };
  }
  return TRUE;
}

static gboolean
read_frame (GstBuffer *buffer, const GstVideoInfo *info, const GstCLRows *rows, guint count,
    OclContext *context, OclBuffer *to, gboolean clears)
{
  OclCudaRows mapped[GST_CL_MAX_ROWS];
  GstVideoFrame frame;
  gboolean copied;

  if (!map_rows (&frame, buffer, info, GST_MAP_READ, rows, count, mapped))
    return FALSE;
  copied = ocl_cuda_read (context, mapped, count, to, clears);
  gst_video_frame_unmap (&frame);
  return copied;
}

static gboolean
write_frame (GstBuffer *buffer, const GstVideoInfo *info, const GstCLRows *rows, guint count,
    OclContext *context, OclBuffer *from)
{
  OclCudaRows mapped[GST_CL_MAX_ROWS];
  GstVideoFrame frame;
  gboolean copied;

  if (!map_rows (&frame, buffer, info, GST_MAP_WRITE, rows, count, mapped))
    return FALSE;
  copied = ocl_cuda_write (context, mapped, count, from);
  gst_video_frame_unmap (&frame);
  return copied;
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer query)
{
  return !gst_pad_peer_query (pad, query);
}

/* Returns the pipeline's GstCudaContext, found as GStreamer's own elements find it, or NULL. */
static GstObject *
find_context (GstElement *element)
{
  g_autoptr (GstQuery) query = gst_query_new_context (CONTEXT_TYPE);
  g_autoptr (GstContext) given = NULL;
  GstContext *answer = NULL;
  GstObject *context = NULL;

  if (gst_element_foreach_src_pad (element, ask_peer, query))
    gst_element_foreach_sink_pad (element, ask_peer, query);
  gst_query_parse_context (query, &answer);
  if (!answer) {
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), CONTEXT_TYPE));
    answer = given = gst_element_get_context (element, CONTEXT_TYPE);
  }
  if (answer)
    context = g_value_dup_object (
        gst_structure_get_value (gst_context_get_structure (answer), CONTEXT_TYPE));
  return context;
}

static GstBufferPool *
new_pool (GstElement *element, GstBufferPool *offered)
{
  const Library *library = get_library ();
  g_autoptr (GstObject) context = NULL;

  if (offered && g_str_equal (G_OBJECT_TYPE_NAME (offered), "GstCudaBufferPool"))
    return gst_object_ref (offered);
  if (!library->new_pool)
    return NULL;
  context = find_context (element);
  if (!context && (context = library->new_context (0)))
    gst_element_post_message (element,
        gst_message_new_have_context (GST_OBJECT (element), library->wrap_context (context)));
  return context ? library->new_pool (context) : NULL;
}

const GstCLMemoryKind gst_cl_cuda_kind = { "memory:CUDAMemory", GST_CL_CUDA_MEMORY_TYPE, read_frame,
  write_frame, new_pool };
