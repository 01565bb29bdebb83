/* A script's results besides the picture: numbers and files. */
#pragma once

#include "state.h"

/* Publishes the reported numbers and each exported image as products of the chain. */
void report_publish (Run *run);

/* A GstCLReportFunc for those products: returns the numbers' message, or writes an image's file. */
GstStructure *script_report (const OclProduct *product, gconstpointer data, GError **error);
