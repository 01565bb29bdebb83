/* Copies pictures in host memory with several threads: one cannot keep up with the bus. */
#include "copy.h"

#include <string.h>

enum { MAX_THREADS = 8, BYTES_PER_THREAD = 768 << 10, SLICES_PER_THREAD = 4 };

/* Threads take slices until none is left, so one that starts late delays nobody. */
typedef struct {
  const OclCopy *copies; /* valid until the last slice is done */
  guint count;
  gint slices;
  gint next; /* atomic */
  GMutex lock;
  GCond finished;
  gint done;
} Job;

static void
copy_slice (const OclCopy *copy, gsize slice, gsize slices)
{
  gssize first = (gssize) (copy->rows * slice / slices);
  gssize end = (gssize) (copy->rows * (slice + 1) / slices);

  if (copy->to_stride == copy->from_stride && (gsize) copy->to_stride == copy->row_bytes) {
    memcpy (copy->to + first * copy->to_stride, copy->from + first * copy->from_stride,
        (end - first) * copy->row_bytes);
    return;
  }
  for (gssize row = first; row < end; row++)
    memcpy (
        copy->to + row * copy->to_stride, copy->from + row * copy->from_stride, copy->row_bytes);
}

static void
take_slices (Job *job)
{
  for (gint slice; (slice = g_atomic_int_add (&job->next, 1)) < job->slices;) {
    for (guint i = 0; i < job->count; i++)
      copy_slice (&job->copies[i], slice, job->slices);
    g_mutex_lock (&job->lock);
    if (++job->done == job->slices)
      g_cond_signal (&job->finished);
    g_mutex_unlock (&job->lock);
  }
}

static void
job_clear (gpointer data)
{
  Job *job = data;

  g_mutex_clear (&job->lock);
  g_cond_clear (&job->finished);
}

static void
help (gpointer job, gpointer unused)
{
  take_slices (job);
  g_atomic_rc_box_release_full (job, job_clear);
}

static gpointer
make_helpers (gpointer unused)
{
  return g_thread_pool_new (help, NULL, (gint) g_get_num_processors (), FALSE, NULL);
}

void
ocl_copy_rows (const OclCopy *copies, guint count)
{
  static GOnce helpers = G_ONCE_INIT;
  GThreadPool *pool = g_once (&helpers, make_helpers, NULL);
  gsize bytes = 0, threads;
  Job *job = g_atomic_rc_box_new0 (Job);

  for (guint i = 0; i < count; i++)
    bytes += copies[i].rows * copies[i].row_bytes;
  /* Half of the cores stay free for the decoder. */
  threads = MIN (bytes / BYTES_PER_THREAD, (gsize) g_thread_pool_get_max_threads (pool) / 2);
  threads = CLAMP (threads, 1, MAX_THREADS);

  job->copies = copies;
  job->count = count;
  job->slices = threads > 1 ? (gint) threads * SLICES_PER_THREAD : 1;
  g_mutex_init (&job->lock);
  g_cond_init (&job->finished);
  for (gsize i = 1; i < threads; i++)
    g_thread_pool_push (pool, g_atomic_rc_box_acquire (job), NULL);
  take_slices (job);

  g_mutex_lock (&job->lock);
  while (job->done < job->slices)
    g_cond_wait (&job->finished, &job->lock);
  g_mutex_unlock (&job->lock);
  g_atomic_rc_box_release_full (job, job_clear);
}
