/* clupload and cldownload: filters with no stages, which pin where a transfer starts. */
#include "elements/elements.h"

const GstCLFilterInfo gst_cl_upload = {
  .name = "clupload",
  .title = "OpenCL upload",
  .summary = "Starts moving each frame to the device",
  .klass = "Filter/Video",
  .transfer = GST_CL_TRANSFER_UPLOAD,
};

const GstCLFilterInfo gst_cl_download = {
  .name = "cldownload",
  .title = "OpenCL download",
  .summary = "Starts moving each frame to the host",
  .klass = "Filter/Video",
  .transfer = GST_CL_TRANSFER_DOWNLOAD,
};
