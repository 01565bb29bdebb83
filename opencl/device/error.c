/* Turns OpenCL status codes into errors that a user can act on. */
#include "error.h"

/* Applications see it as GST_CL_ERROR. */
G_DEFINE_QUARK (gst_cl_error_quark, ocl_error)

#define STATUS(name) [-(name)] = #name

static const char *const status_names[] = {
  STATUS (CL_DEVICE_NOT_FOUND),
  STATUS (CL_DEVICE_NOT_AVAILABLE),
  STATUS (CL_COMPILER_NOT_AVAILABLE),
  STATUS (CL_MEM_OBJECT_ALLOCATION_FAILURE),
  STATUS (CL_OUT_OF_RESOURCES),
  STATUS (CL_OUT_OF_HOST_MEMORY),
  STATUS (CL_PROFILING_INFO_NOT_AVAILABLE),
  STATUS (CL_MEM_COPY_OVERLAP),
  STATUS (CL_IMAGE_FORMAT_MISMATCH),
  STATUS (CL_IMAGE_FORMAT_NOT_SUPPORTED),
  STATUS (CL_BUILD_PROGRAM_FAILURE),
  STATUS (CL_MAP_FAILURE),
  STATUS (CL_MISALIGNED_SUB_BUFFER_OFFSET),
  STATUS (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
  STATUS (CL_COMPILE_PROGRAM_FAILURE),
  STATUS (CL_LINKER_NOT_AVAILABLE),
  STATUS (CL_LINK_PROGRAM_FAILURE),
  STATUS (CL_DEVICE_PARTITION_FAILED),
  STATUS (CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
  STATUS (CL_INVALID_VALUE),
  STATUS (CL_INVALID_DEVICE_TYPE),
  STATUS (CL_INVALID_PLATFORM),
  STATUS (CL_INVALID_DEVICE),
  STATUS (CL_INVALID_CONTEXT),
  STATUS (CL_INVALID_QUEUE_PROPERTIES),
  STATUS (CL_INVALID_COMMAND_QUEUE),
  STATUS (CL_INVALID_HOST_PTR),
  STATUS (CL_INVALID_MEM_OBJECT),
  STATUS (CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
  STATUS (CL_INVALID_IMAGE_SIZE),
  STATUS (CL_INVALID_SAMPLER),
  STATUS (CL_INVALID_BINARY),
  STATUS (CL_INVALID_BUILD_OPTIONS),
  STATUS (CL_INVALID_PROGRAM),
  STATUS (CL_INVALID_PROGRAM_EXECUTABLE),
  STATUS (CL_INVALID_KERNEL_NAME),
  STATUS (CL_INVALID_KERNEL_DEFINITION),
  STATUS (CL_INVALID_KERNEL),
  STATUS (CL_INVALID_ARG_INDEX),
  STATUS (CL_INVALID_ARG_VALUE),
  STATUS (CL_INVALID_ARG_SIZE),
  STATUS (CL_INVALID_KERNEL_ARGS),
  STATUS (CL_INVALID_WORK_DIMENSION),
  STATUS (CL_INVALID_WORK_GROUP_SIZE),
  STATUS (CL_INVALID_WORK_ITEM_SIZE),
  STATUS (CL_INVALID_GLOBAL_OFFSET),
  STATUS (CL_INVALID_EVENT_WAIT_LIST),
  STATUS (CL_INVALID_EVENT),
  STATUS (CL_INVALID_OPERATION),
  STATUS (CL_INVALID_GL_OBJECT),
  STATUS (CL_INVALID_BUFFER_SIZE),
  STATUS (CL_INVALID_MIP_LEVEL),
  STATUS (CL_INVALID_GLOBAL_WORK_SIZE),
  STATUS (CL_INVALID_PROPERTY),
  STATUS (CL_INVALID_IMAGE_DESCRIPTOR),
  STATUS (CL_INVALID_COMPILER_OPTIONS),
  STATUS (CL_INVALID_LINKER_OPTIONS),
  STATUS (CL_INVALID_DEVICE_PARTITION_COUNT),
};

static const char *
status_name (cl_int status)
{
  if (status < 0 && status > -(cl_int) G_N_ELEMENTS (status_names) && status_names[-status])
    return status_names[-status];
  return "a code of the driver's own";
}

static const char *
remedy (cl_int status)
{
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_MAP_FAILURE:
      return "Free some memory, use smaller frames, or choose another device";
    case CL_DEVICE_NOT_AVAILABLE:
      return "Close the program that holds the device, or choose another device";
    default:
      return "Start the pipeline again; if that fails too, update the driver or choose another "
             "device";
  }
}

void
ocl_error_set_call (GError **error, const char *call, const char *device, cl_int status)
{
  g_set_error (error, OCL_ERROR, OCL_ERROR_CALL, "%s failed on %s: %s (%d). %s.", call, device,
      status_name (status), status, remedy (status));
}
