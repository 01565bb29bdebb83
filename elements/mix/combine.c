/* clcombine: arithmetic and logic between several streams, pixel by pixel. */
#include "elements/elements.h"

#include "gst/snippet/snippet.h"

#include "combine.cl.h"

typedef struct {
  SnippetSettings snippet;
  int operation;
} Settings;

/* The values are those of combine.cl. */
static const GEnumValue operations[] = {
  { 0, "a + b", "add" },
  { 1, "a - b", "subtract" },
  { 2, "The distance between a and b", "absdiff" },
  { 3, "a times b, where white is 1", "multiply" },
  { 4, "a over b, where white is 1; 0 where b is 0", "divide" },
  { 5, "The lesser", "min" },
  { 6, "The greater", "max" },
  { 7, "Bitwise and", "and" },
  { 8, "Bitwise or", "or" },
  { 9, "Bitwise exclusive or", "xor" },
  { 10, "White where a > b, else black", "greater" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "operation", "Applied to the first two inputs, then to that result and the next",
      GST_CL_ENUM (Settings, operation, operations) },
  SNIPPET_PROPERTIES,
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const GPtrArray *inputs = ocl_chain_get_inputs (chain);
  guint present = 0;

  for (guint i = 0; i < inputs->len; i++) {
    OclStage stage = {
      .kind = OCL_STAGE_BLOCK,
      .source = combine_cl,
      .function = "combine",
      .args = { ocl_from (), ocl_frame (inputs->pdata[i]),
          ocl_int (((const Settings *) snapshot)->operation) },
    };

    /* The chain starts at the first input that has a frame. */
    if (inputs->pdata[i] && present++ > 0)
      ocl_chain_add (chain, &stage);
  }
}

const GstCLFilterInfo gst_cl_combine = {
  .name = "clcombine",
  .title = "OpenCL combiner",
  .summary = "Combines pictures, pixel by pixel",
  .klass = "Filter/Editor/Video/Compositor",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .language = &snippet_language,
};
