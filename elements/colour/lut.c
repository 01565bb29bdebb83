/* cllut: looks colours up in a .cube file. */
#include "elements/elements.h"

#include "cube.h"
#include "lut.cl.h"

#include <math.h>

/* The largest table, with every digit of a double, takes 135 MB. */
enum { MAX_FILE_BYTES = 160 << 20 };

/* An entry of the lattice is three fixed-point numbers in eight bytes, so that a usual table nearly
 * fits a GPU's first cache. With values up to this, they are still finer than 12 bits. */
enum { LATTICE_BITS = 21, LARGEST_VALUE = 256 };

typedef struct {
  GstCLLiveSettings file;
  double amount;
} Settings;

/* clang-format off */
#define FILE_PROPERTIES \
  { "location", "A .cube file, which is reloaded when it changes", \
    GST_CL_STRING (GstCLLiveSettings, location), .names_file = TRUE }, \
  GST_CL_RELOAD_PROPERTY
/* clang-format on */

static const GstCLProperty file_properties[] = { FILE_PROPERTIES, { NULL } };

static const GstCLProperty properties[] = {
  FILE_PROPERTIES,
  { "amount", "How far to go from the input to the table's colour",
      GST_CL_DOUBLE (Settings, amount), .max = 1, .initial = 1 },
  { NULL },
};

/* A table as the kernel takes it: see lut.cl. */
typedef struct {
  OclTable *entries; /* NULL if the file has no such table */
  OclArg axes;
} Table;

typedef struct {
  Table curves, lattice;
} Lut;

enum { AXES_SCALE = 0, AXES_SHIFT = 3, AXES_SIZE = 6, AXES_LEAST, AXES_UNIT };

static OclArg
get_axes (const CubeTable *table)
{
  OclArg axes = { OCL_ARG_FLOAT16, .reals = { [AXES_SIZE] = (float) table->size } };

  for (int c = 0; c < 3; c++) {
    double scale = (table->size - 1) / (table->high[c] - table->low[c]);

    axes.reals[AXES_SCALE + c] = (float) scale;
    axes.reals[AXES_SHIFT + c] = (float) (-table->low[c] * scale);
  }
  return axes;
}

static Table
pack_curves (CubeTable *curves)
{
  GBytes *bytes = g_bytes_new (curves->entries, curves->size * sizeof *curves->entries);

  return (Table){ ocl_table_new (bytes), get_axes (curves) };
}

static Table
pack_lattice (const CubeTable *lattice)
{
  gsize count = (gsize) lattice->size * lattice->size * lattice->size;
  const float *values = (const float *) lattice->entries;
  guint32 (*words)[2] = g_malloc_n (count, sizeof *words);
  double least = 0, most = 1, unit;
  Table table = { .axes = get_axes (lattice) };

  for (gsize i = 0; i < 3 * count; i++) {
    least = CLAMP (values[i], -LARGEST_VALUE, least);
    most = CLAMP (values[i], most, LARGEST_VALUE);
  }
  unit = (most - least) / ((1 << LATTICE_BITS) - 1);
  for (gsize i = 0; i < count; i++) {
    guint32 rgb[3];

    for (int c = 0; c < 3; c++)
      rgb[c] = lround ((CLAMP (lattice->entries[i][c], least, most) - least) / unit);
    words[i][0] = rgb[0] | rgb[2] << LATTICE_BITS;
    words[i][1] = rgb[1] | rgb[2] >> (32 - LATTICE_BITS) << LATTICE_BITS;
  }
  table.entries = ocl_table_new (g_bytes_new_take (words, count * sizeof *words));
  table.axes.reals[AXES_LEAST] = (float) least;
  table.axes.reals[AXES_UNIT] = (float) unit;
  return table;
}

static gpointer
compile (const char *origin, const char *text, gconstpointer settings, GArray *parameters,
    GError **error)
{
  g_auto (Cube) cube = { { 0 } };
  Lut lut = { { NULL } };

  if (((const Settings *) settings)->file.location && !cube_parse (&cube, origin, text, error))
    return NULL;
  if (cube.curves.size)
    lut.curves = pack_curves (&cube.curves);
  if (cube.lattice.size)
    lut.lattice = pack_lattice (&cube.lattice);
  return g_atomic_rc_box_dup (sizeof lut, &lut);
}

static void
lut_clear (gpointer data)
{
  Lut *lut = data;

  g_clear_pointer (&lut->curves.entries, ocl_table_unref);
  g_clear_pointer (&lut->lattice.entries, ocl_table_unref);
}

static void
describe (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain)
{
  const Lut *lut = code;
  double amount = ((const Settings *) inputs->settings)->amount;
  /* A table that the kernel does not read still needs an argument. */
  const Table *curves = lut->curves.entries ? &lut->curves : &lut->lattice;
  const Table *lattice = lut->lattice.entries ? &lut->lattice : &lut->curves;
  OclStage stage = {
    .kind = OCL_STAGE_RGB,
    .source = lut_cl,
    .function = "lut",
    .args = { ocl_table (curves->entries), curves->axes, ocl_table (lattice->entries),
        lattice->axes, ocl_float (amount) },
    .constants = { { "HAS_CURVES", lut->curves.entries != NULL },
        { "HAS_LATTICE", lut->lattice.entries != NULL }, { "LATTICE_BITS", LATTICE_BITS } },
    .neutral = amount == 0,
  };

  if (curves->entries)
    ocl_chain_add (chain, &stage);
}

static const GstCLLanguage language = { file_properties, sizeof (Settings), compile, lut_clear,
  describe, .max_data_bytes = MAX_FILE_BYTES };

const GstCLFilterInfo gst_cl_lut = {
  .name = "cllut",
  .title = "OpenCL colour table",
  .summary = "Grades a picture with a .cube look-up table",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .language = &language,
  .scales = TRUE,
};
