gst_cl_deps = [ocl_dep, gst_dep, gst_base_dep, gst_video_dep]

gst_cl_library = static_library('gstcl',
  'aggregate.c',
  'aggregator.c',
  'aggregatorpad.c',
  'description.c',
  'filter.c',
  'flowmeta.c',
  'format.c',
  'historymeta.c',
  'import.c',
  'memory.c',
  'metadata.c',
  'numbers.c',
  'origin.c',
  'pool.c',
  'process.c',
  'property.c',
  'reporter.c',
  'runner.c',
  'sharing.c',
  'snapshot.c',
  dependencies: gst_cl_deps,
  implicit_include_directories: false,
  gnu_symbol_visibility: 'hidden',
)

gst_cl_dep = declare_dependency(link_with: gst_cl_library, dependencies: gst_cl_deps)
