/* Prints the members of a JSON object on the standard output, each after a comma. A JSON library
 * would refuse file names that are not UTF-8. */
#pragma once

#include <glib.h>

/* @text may be NULL. */
void tool_json_print_text (const char *key, const char *text);

/* NAN becomes null. */
void tool_json_print_number (const char *key, double number);

void tool_json_print_list (const char *key, const GPtrArray *texts);
