/* A widget that shows a picture as large as fits, in its true proportions. */
#pragma once

#include <gst/gst.h>
#include <gtk/gtk.h>

GtkWidget *view_new (void);

/* @picture is in cairo's RGB24. */
void view_show (GtkWidget *view, GstSample *picture);
