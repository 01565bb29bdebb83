/* Where jobs run: on this machine's devices, or through launchers. */
#pragma once

#include "failure.h"

/* The hidden option with which the server runs itself to list the devices. */
#define WORKERS_LIST_OPTION "print-devices"

typedef struct {
  char *name;     /* for people */
  char *device;   /* the transcoder's --device */
  GStrv launcher; /* NULL for a device of this machine */
  guint jobs;     /* that are running there */
} Worker;

/* Returns a Worker for each of @launchers or, if that is NULL, for each of @devices, which are
 * named as for ocl_device_find_all (). */
GPtrArray *workers_new (const char *devices, char **launchers, GError **error);

/* What WORKERS_LIST_OPTION does. */
gboolean workers_print_devices (const char *devices, GError **error);

/* Returns the first of those that have the fewest jobs. */
Worker *workers_choose (const GPtrArray *workers);
