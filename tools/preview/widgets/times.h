/* A table of what each kernel costs for a frame. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *times_new (void);

/* @kernels, of OclProfileTotal, have run for @frames frames. */
void times_show (GtkWidget *times, const GArray *kernels, guint frames);
