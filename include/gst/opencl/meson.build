version_parts = meson.project_version().split('.')
version_header = configure_file(
  input: 'version.h.in',
  output: 'version.h',
  configuration: {'MAJOR': version_parts[0], 'MINOR': version_parts[1], 'MICRO': version_parts[2]},
)
introspected_headers = [files('opencl.h'), version_header]
install_headers(introspected_headers, 'interop.h', subdir: 'gstreamer-1.0/gst/opencl')
