/* Reads colour tables in the .cube format, as Iridas and Resolve write it. */
#pragma once

#include <glib.h>

enum { CUBE_MAX_1D_SIZE = 65536, CUBE_MAX_3D_SIZE = 129 };

typedef struct {
  guint size; /* along one axis; 0 if the file has no such table */
  double low[3],
      high[3];         /* the red, green and blue of the first entry's input, and of the last's */
  float (*entries)[3]; /* in 3D, red changes fastest and blue slowest */
} CubeTable;

/* A colour goes through `curves` and then through `lattice`. */
typedef struct {
  CubeTable curves, lattice;
} Cube;

/* @text is from gst_cl_text_decode (). An error starts with @origin and the line. Clear @cube
 * after one too. */
gboolean cube_parse (Cube *cube, const char *origin, const char *text, GError **error);
void cube_clear (Cube *cube);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cube, cube_clear)
