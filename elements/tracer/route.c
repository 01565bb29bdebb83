/* Follows buffers from element to element, to find where frames leave a device and come back. */
#include "route.h"

#include "gst/base/filter.h"

#include "opencl/device/profile-totals.h"

#include <string.h>

/* One element. It may outlive the element, since the summary comes later. */
typedef struct {
  char *name;
  GPtrArray *inputs; /* Node */

  /* For this plugin's elements. */
  GPtrArray *owners; /* its names in the profile, or NULL if it is not ours */
  gboolean ran_kernels, gave_device_frames;

  /* For other elements. */
  gboolean is_generic; /* such as a queue, which knows nothing of pixels */
  guint64 host_frames; /* that it has made or changed */
} Node;

struct _Route {
  GRecMutex lock;         /* dropping a reference may lead to route_note_destroyed () */
  GPtrArray *nodes;       /* in the order of their first buffers */
  GHashTable *by_element; /* nodes, by their elements */
};

gboolean
route_is_ours (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory &&
      g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "opencl") == 0;
}

static GPtrArray *
list_owners (GstElement *element)
{
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (names, gst_element_get_name (element));
  for (guint i = 0; GST_IS_CHILD_PROXY (element); i++) {
    g_autoptr (GObject) child = gst_child_proxy_get_child_by_index (GST_CHILD_PROXY (element), i);

    if (!child)
      break;
    if (GST_IS_ELEMENT (child))
      g_ptr_array_add (names, gst_element_get_name (child));
  }
  return names;
}

static Node *
get_node (Route *route, GstElement *element)
{
  Node *node = g_hash_table_lookup (route->by_element, element);
  const char *klass;

  if (node)
    return node;
  klass = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);
  node = g_new (Node, 1);
  *node = (Node){ gst_element_get_name (element), g_ptr_array_new (),
    .owners = route_is_ours (element) ? list_owners (element) : NULL,
    .is_generic = klass && strstr (klass, "Generic") };
  g_ptr_array_add (route->nodes, node);
  g_hash_table_insert (route->by_element, element, node);
  return node;
}

static void
node_free (gpointer data)
{
  Node *node = data;

  g_free (node->name);
  g_ptr_array_unref (node->inputs);
  g_clear_pointer (&node->owners, g_ptr_array_unref);
  g_free (node);
}

Route *
route_new (void)
{
  Route *route = g_new (Route, 1);

  g_rec_mutex_init (&route->lock);
  route->nodes = g_ptr_array_new_with_free_func (node_free);
  route->by_element = g_hash_table_new (NULL, NULL);
  return route;
}

void
route_free (Route *route)
{
  g_hash_table_unref (route->by_element);
  g_ptr_array_unref (route->nodes);
  g_rec_mutex_clear (&route->lock);
  g_free (route);
}

void
route_note_push (Route *route, GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstPad) peer = GST_IS_PROXY_PAD (pad) ? NULL : gst_cl_pad_get_real_peer (pad);
  g_autoptr (GstElement) next = peer ? gst_pad_get_parent_element (peer) : NULL;
  g_autoptr (GstElement) element = next ? gst_pad_get_parent_element (pad) : NULL;
  gboolean on_device, passes;
  Node *from, *to;

  if (!element || gst_buffer_n_memory (buffer) == 0)
    return;
  on_device = gst_cl_memory_holds_frame (gst_buffer_peek_memory (buffer, 0));
  passes = GST_IS_BASE_TRANSFORM (element) &&
      gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (element));

  g_rec_mutex_lock (&route->lock);
  from = get_node (route, element);
  to = get_node (route, next);
  if (!g_ptr_array_find (to->inputs, from, NULL))
    g_ptr_array_add (to->inputs, from);
  /* A filter that only measures passes its input on. clsplit joins its strips on the host. */
  if (from->owners)
    from->gave_device_frames |= on_device || !GST_CL_IS_FILTER (element);
  else
    from->host_frames += !on_device && !passes && !from->is_generic;
  g_rec_mutex_unlock (&route->lock);
}

void
route_note_destroyed (Route *route, gconstpointer object)
{
  g_rec_mutex_lock (&route->lock);
  g_hash_table_remove (route->by_element, object);
  g_rec_mutex_unlock (&route->lock);
}

static gboolean
has_kernels (const Node *node, const GArray *rows)
{
  for (guint i = 0; node->owners && i < rows->len; i++) {
    const char *joined = g_array_index (rows, OclProfileTotal, i).sum.owners;
    g_auto (GStrv) owners = g_strsplit (joined ? joined : "", OCL_OWNER_SEPARATOR, -1);

    for (char **owner = owners; *owner; owner++) {
      if (g_ptr_array_find_with_equal_func (node->owners, *owner, g_str_equal, NULL))
        return TRUE;
    }
  }
  return FALSE;
}

/* A walk upstream from one of our elements, as far as the next ones. */
typedef struct {
  GHashTable *sources; /* what find_source () has given for each node */
  GString *elements;
  const Node *from;
  guint64 frames;
} Walk;

/* Returns an element whose device frames reach @node's output, or NULL. Notes the CPU elements
 * since then in the walk. */
static const Node *
find_source (Walk *walk, const Node *node)
{
  const Node *source = NULL;

  if (node->ran_kernels)
    return node->gave_device_frames ? node : NULL;
  if (g_hash_table_contains (walk->sources, node))
    return g_hash_table_lookup (walk->sources, node);
  g_hash_table_insert (walk->sources, (gpointer) node, NULL); /* stops at a loop in the pipeline */
  for (guint i = 0; i < node->inputs->len; i++) {
    const Node *found = find_source (walk, node->inputs->pdata[i]);

    source = source ? source : found;
  }
  g_hash_table_insert (walk->sources, (gpointer) node, (gpointer) source);
  if (!source || node->host_frames == 0)
    return source;

  g_string_append_printf (
      walk->elements, "%s%s", walk->from ? OCL_OWNER_SEPARATOR : "", node->name);
  if (!walk->from) {
    walk->from = source;
    walk->frames = node->host_frames;
  }
  return source;
}

static void
add_round_trip (GArray *trips, const Node *to)
{
  g_autoptr (GHashTable) sources = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) elements = g_string_new (NULL);
  Walk walk = { sources, elements };
  RoundTrip trip;

  for (guint i = 0; i < to->inputs->len; i++)
    find_source (&walk, to->inputs->pdata[i]);
  if (!walk.from)
    return;
  trip = (RoundTrip){ g_strdup (elements->str), g_strdup (walk.from->name), g_strdup (to->name),
    walk.frames };
  g_array_append_val (trips, trip);
}

static void
round_trip_clear (gpointer data)
{
  RoundTrip *trip = data;

  g_free (trip->elements);
  g_free (trip->from);
  g_free (trip->to);
}

GArray *
route_take_round_trips (Route *route, const GArray *rows)
{
  GArray *trips = g_array_new (FALSE, FALSE, sizeof (RoundTrip));

  g_array_set_clear_func (trips, round_trip_clear);
  g_rec_mutex_lock (&route->lock);
  for (guint i = 0; i < route->nodes->len; i++) {
    Node *node = route->nodes->pdata[i];

    node->ran_kernels = has_kernels (node, rows);
  }
  for (guint i = 0; i < route->nodes->len; i++) {
    const Node *node = route->nodes->pdata[i];

    if (node->ran_kernels)
      add_round_trip (trips, node);
  }
  g_hash_table_remove_all (route->by_element);
  g_ptr_array_set_size (route->nodes, 0);
  g_rec_mutex_unlock (&route->lock);
  return trips;
}
