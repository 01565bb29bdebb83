/* A temporary folder for each test, as a checked fixture. */
#include "scratch.h"

#include <glib/gstdio.h>

static char *root;
static GPtrArray *paths;

GPtrArray *
files_in (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    g_ptr_array_add (files, g_build_filename (folder, name, NULL));
  return files;
}

static void
remove_tree (const char *path)
{
  if (g_remove (path) == 0)
    return;

  g_autoptr (GPtrArray) files = files_in (path);
  g_chmod (path, 0700);
  for (guint i = 0; i < files->len; i++)
    remove_tree (files->pdata[i]);
  g_rmdir (path);
}

static void
set_up (void)
{
  root = g_dir_make_tmp ("gst-opencl-test-XXXXXX", NULL);
  fail_unless (root != NULL);
  paths = g_ptr_array_new_with_free_func (g_free);
}

static void
tear_down (void)
{
  remove_tree (root);
  g_clear_pointer (&root, g_free);
  g_clear_pointer (&paths, g_ptr_array_unref);
}

void
scratch_add_to (TCase *tests)
{
  tcase_add_checked_fixture (tests, set_up, tear_down);
}

const char *
scratch_path (const char *name)
{
  char *path = g_build_filename (root, name, NULL);

  g_ptr_array_add (paths, path);
  return path;
}

void
scratch_use_as_cache (void)
{
  /* Not g_get_user_cache_dir (), which would remember its answer. */
  const char *usual = g_getenv ("XDG_CACHE_HOME");
  g_autofree char *pocl = usual
      ? g_build_filename (usual, "pocl", "kcache", NULL)
      : g_build_filename (g_get_home_dir (), ".cache", "pocl", "kcache", NULL);

  /* PoCL's own cache would move along with ours, and be cold in every test. */
  g_setenv ("POCL_CACHE_DIR", pocl, FALSE);
  g_setenv ("XDG_CACHE_HOME", scratch_path ("cache"), TRUE);
  g_unsetenv ("GST_CL_CACHE");
}
