/* Replaces runs of luma curves by look-up tables. */
#pragma once

#include "pass.h"

/* Whether @stage is a function of the luma code alone, on frames with few enough codes. */
gboolean ocl_curve_table_can_hold (const OclStage *stage, const OclGeometry *geometry);

/* Rewrites the steps of @pass, and adds references to their tables to its buffers. */
gboolean ocl_curve_table_compose (OclPass *pass, GError **error);
