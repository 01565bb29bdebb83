/* A bar for errors and warnings, which is hidden while there is none. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *notice_new (void);

/* An error stays until it is closed or hidden. A warning also goes by itself, since nothing tells
 * when its cause is mended. */
void notice_show (GtkWidget *notice, GtkMessageType type, const char *text);
void notice_hide (GtkWidget *notice);
