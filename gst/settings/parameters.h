/* The parameters of a user's code, as children of its element. Each child has the parameter's name
 * and a controllable property, "value". Thread-safe. */
#pragma once

#include "opencl/device/error.h"

#include <gst/gst.h>

typedef struct {
  char *name;
  gboolean whole; /* its values are integers */
  double initial;
  gboolean is_switch; /* it is declared as a bool */
  gboolean has_range;
  double min, max;
} GstCLParameter;

/* Returns an array of GstCLParameter that owns their names. */
OCL_PRIVATE_API GArray *gst_cl_parameter_list_new (void);

/* Fails unless @text, which is the `params` property, gives fit values to names in @list. The
 * parameters name.x, name.y and so on can be given together, as name=(1,2). */
OCL_PRIVATE_API gboolean gst_cl_parameter_list_check (
    const GArray *list, const char *text, GError **error);

/* For an element's GstChildProxy. */
void gst_cl_parameters_init_proxy (gpointer interface, gpointer unused);

/* Makes the children those of @list, which may be NULL. Those that stay keep their control bindings
 * and any value that was set. New ones take theirs from @text. */
void gst_cl_parameters_declare (GstElement *element, const GArray *list, const char *text);

/* Returns whether @object is such a child. If so, fills @declared, with a NULL name. */
OCL_PRIVATE_API gboolean gst_cl_parameter_get_declaration (
    GObject *object, GstCLParameter *declared);

/* Sets those that @text names. */
OCL_PRIVATE_API void gst_cl_parameters_assign (GstElement *element, const char *text);

/* Syncs the controllers to @stream_time, if it is valid, and returns a value for each of @list. */
double *gst_cl_parameters_read (GstElement *element, const GArray *list, GstClockTime stream_time);
