elements_library = static_library('gstopencl-elements',
  'colorspace/colorspace.c',
  'colorspace/matrix.c',
  'colorspace/negotiate.c',
  'colorspace/resample.c',
  'colorspace/tonemap.c',
  'gamma.c',
  'gaussian.c',
  'gray.c',
  'laplace.c',
  'levels.c',
  'plugin.c',
  'sepia.c',
  'transfer.c',
  embed_kernel.process(
    'colorspace/convert.cl',
    'colorspace/resample.cl',
    'colorspace/tonemap.cl',
    'colorspace/unscaled.cl',
    'gamma.cl',
    'gaussian.cl',
    'gray.cl',
    'laplace.cl',
    'levels.cl',
    'sepia.cl',
  ),
  dependencies: [gst_cl_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
)

plugin = shared_library('gstopencl',
  link_whole: elements_library,
  dependencies: [gst_cl_dep, math_dep],
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)

# For programs that carry the plugin inside, to reach the library under it.
plugin_static_dep = declare_dependency(
  link_with: elements_library,
  dependencies: [gst_cl_dep, math_dep],
)
