/* The compiler's allocator and its error exit. */
#include "syntax.h"

#include "gst/parse/text.h"
#include "opencl/device/error.h"

enum { MAX_WORK = 2000000 };

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

static gpointer
keep (GPtrArray *owner, gpointer item)
{
  g_ptr_array_add (owner, item);
  return item;
}

void
arena_init (Arena *arena, const char *origin)
{
  *arena = (Arena){
    .structs = g_ptr_array_new_with_free_func (g_free),
    .lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref),
    .tables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref),
    .strings = g_ptr_array_new_with_free_func (free_string),
    .caller = { 1, 1 },
  };
  arena->origin = keep (arena->structs, g_strdup (origin));
}

void
arena_clear (Arena *arena)
{
  g_ptr_array_unref (arena->strings);
  g_ptr_array_unref (arena->tables);
  g_ptr_array_unref (arena->lists);
  g_ptr_array_unref (arena->structs);
}

gpointer
arena_copy (Arena *arena, gconstpointer data, gsize size)
{
  return keep (arena->structs, g_memdup2 (data, size));
}

GPtrArray *
arena_list (Arena *arena)
{
  return keep (arena->lists, g_ptr_array_new ());
}

GHashTable *
arena_table (Arena *arena)
{
  return keep (arena->tables, g_hash_table_new (g_str_hash, g_str_equal));
}

GString *
arena_string (Arena *arena)
{
  return keep (arena->strings, g_string_new (NULL));
}

char *
arena_print (Arena *arena, const char *format, ...)
{
  va_list arguments;
  char *text;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return keep (arena->structs, text);
}

GPtrArray *
arena_add_keys (GPtrArray *names, GHashTable *table)
{
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, table);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    g_ptr_array_add (names, name);
  return names;
}

void
arena_fail (Arena *arena, Position at, const char *format, ...)
{
  va_list arguments;
  char *what;

  va_start (arguments, format);
  what = keep (arena->structs, g_strdup_vprintf (format, arguments));
  va_end (arguments);
  if (at.line == 0)
    at = arena->caller;
  arena->error = g_error_new (
      OCL_ERROR, OCL_ERROR_BUILD, "%s:%u:%u: %s", arena->origin, at.line, at.column, what);
  longjmp (arena->escape, 1);
}

void
arena_fail_unknown (
    Arena *arena, Position at, const char *noun, const char *name, const GPtrArray *known)
{
  const char *nearest = gst_cl_text_find_nearest (name, known);

  if (nearest)
    arena_fail (arena, at, "unknown %s %s; did you mean %s?", noun, name, nearest);
  arena_fail (arena, at, "unknown %s %s", noun, name);
}

void
arena_count_work (Arena *arena, Position at)
{
  if (++arena->work > MAX_WORK)
    arena_fail (arena, at, "the script is too large once its calls and loops are written out");
}
