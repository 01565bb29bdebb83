/* Lists, reads and sets a filter's properties and the parameters of its code. */
#pragma once

#include "gst/settings/parameters.h"

typedef struct {
  GstElement *element;
  GObject *object; /* the element, or a parameter of it */
  GParamSpec *spec;
  const char *name;
  GValue initial;
  gboolean is_parameter;
  GstCLParameter declared; /* if is_parameter */
} Setting;

/* Returns the Setting of @element: its properties, its parameters, and last those that need a
 * restart. */
GPtrArray *settings_list (GstElement *element);

/* Returns the elements that a clsplit, a clswitch or a cladapt runs, or NULL for any other element.
 * Caps among them are copies, with no parent. */
GPtrArray *settings_list_inner (GstElement *element);

/* Fills @value, which is unset. */
void setting_get (const Setting *setting, GValue *value);

/* As a launch line gives it, without quotes, and the same in every locale. */
char *setting_get_text (const Setting *setting);

/* Refuses what gst_cl_description_parse () would. An empty text unsets a string. */
gboolean setting_set_text (const Setting *setting, const char *text, GError **error);
void setting_reset (const Setting *setting);

gboolean setting_is_initial (const Setting *setting);

/* Whether a change counts only when the element starts. */
gboolean setting_needs_restart (const Setting *setting);

/* Whether it is the code of a clkernel or its like, or the file with that code. */
gboolean setting_is_code (const Setting *setting);

/* The fewest digits that give @number back. */
char *setting_format_number (double number, gboolean is_float);
