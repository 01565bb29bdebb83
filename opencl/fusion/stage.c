/* Questions about stages. */
#include "stage.h"

gboolean
ocl_stage_has_arg (const OclStage *stage, OclArgKind kind)
{
  for (guint i = 0; i < OCL_MAX_ARGS && stage->args[i].kind; i++) {
    if (stage->args[i].kind == kind)
      return TRUE;
  }
  return FALSE;
}
