# The one shared library. Every layer is inside. It exports the installed headers' functions, and under
# a private symbol version those that our programs need.
api_version = '1.0'
library_name = 'gstopencl-' + api_version
package_name = 'gstreamer-opencl-' + api_version

private_map = configure_file(input: 'private.map.in', output: 'private.map',
  configuration: {'VERSION': meson.project_version()})

# Within one soname, public functions are only ever added.
gstopencl_library = shared_library(library_name,
  link_whole: [elements_library, gst_cl_library, ocl_library],
  dependencies: [api_deps, gst_base_dep, math_dep, picture_deps],
  link_args: '-Wl,--version-script=' + meson.current_build_dir() / 'private.map',
  link_depends: private_map,
  version: '0.@0@.@1@'.format(
    version_parts[0].to_int() * 100 + version_parts[1].to_int(), version_parts[2]),
  install: true,
)

gstopencl_dep = declare_dependency(link_with: gstopencl_library, dependencies: api_headers_dep)
meson.override_dependency(package_name, gstopencl_dep)

private_dep = declare_dependency(dependencies: [gstopencl_dep, gst_base_dep, math_dep],
  include_directories: root_include)

# Built here, because a library that is not installed looks for it in its own folder.
precompiler = executable('gst-cl-precompiler', '../tools/precompiler/main.c',
  dependencies: private_dep,
  install: true,
  install_dir: precompiler_folder,
  install_rpath: library_rpath,
)

import('pkgconfig').generate(gstopencl_library,
  name: 'gst-opencl',
  filebase: package_name,
  description: 'Shares contexts and frames with the GStreamer OpenCL filters',
  subdirs: 'gstreamer-1.0',
  requires: ['gstreamer-1.0', 'gstreamer-video-1.0'],
  libraries: opencl_dep,
)

# The scanner runs the library, which a sanitizer's or another machine's build does not allow.
introspection = get_option('introspection').disable_auto_if(
  meson.is_cross_build() or meson.is_subproject() or get_option('b_sanitize') != 'none')
gir_dep = dependency('gobject-introspection-1.0', required: introspection)
typelib = []
if gir_dep.found() and find_program('g-ir-scanner', required: introspection).found()
  typelib = import('gnome').generate_gir(gstopencl_library,
    sources: introspected_headers,
    namespace: 'GstCL',
    nsversion: api_version,
    identifier_prefix: 'GstCL',
    symbol_prefix: 'gst_cl',
    header: 'gst/opencl/opencl.h',
    export_packages: package_name,
    includes: ['Gst-1.0', 'GstVideo-1.0'],
    dependencies: api_headers_dep,
    extra_args: '--quiet',
    fatal_warnings: get_option('werror'),
    install: true,
    install_dir_typelib: (installs_for_system ? gir_dep.get_variable('typelibdir')
                                              : get_option('libdir') / 'girepository-1.0'),
  )[1]
endif
