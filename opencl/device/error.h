/* The error domain of the OpenCL layer. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

/* Marks a function that our programs call. It has to be named in lib/private.map.in too. */
#define OCL_PRIVATE_API __attribute__ ((visibility ("default")))

#define OCL_ERROR (ocl_error_quark ())

typedef enum {
  OCL_ERROR_NO_DEVICE, /* no driver, or no device of that name */
  OCL_ERROR_CALL,      /* the driver refused a call, or a queued command failed */
  OCL_ERROR_BUILD,     /* the message holds the compiler's log */
  OCL_ERROR_LIMIT,     /* the work is too large for the device */
  OCL_ERROR_INPUT,     /* a frame or a setting is malformed */
  OCL_ERROR_CANCELLED, /* the stream stopped during a wait; nobody is to be told */
} OclError;

OCL_PRIVATE_API GQuark ocl_error_quark (void);

/* Sets an error that names the @call, the @device, the @status and what to try. */
OCL_PRIVATE_API void ocl_error_set_call (
    GError **error, const char *call, const char *device, cl_int status);
