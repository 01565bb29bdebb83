project('gst-opencl', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DVERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
    '-Wmissing-prototypes', '-Wshadow', '-Wformat=2', '-Wno-format-nonliteral', '-Wvla',
  ),
  language: 'c',
)

gst_version = '>= 1.22'
glib_dep = dependency('glib-2.0', version: '>= 2.74')
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
picture_deps = [dependency('libpng', version: '>= 1.6.32'), dependency('libjpeg')]
opencl_dep = dependency('OpenCL')
math_dep = cc.find_library('m', required: false)
root_include = include_directories('.')

# GStreamer does not search /usr/local, so there, as in GStreamer's own prefix, its folders are used.
gst_prefix = gst_dep.get_variable(pkgconfig: 'prefix', default_value: '')
installs_for_system = get_option('prefix') in ['/usr/local', gst_prefix]
library_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

# A project that takes this one as a subproject wants the library and little else.
tests_option = get_option('tests').disable_auto_if(meson.is_subproject())

subdir('include')
subdir('opencl')
subdir('gst')
subdir('elements')
subdir('lib')
subdir('elements/plugin')
subdir('tools')
subdir('examples')
if tests_option.allowed()
  subdir('tests')
  subdir('bench')
  subdir('tests/docs')
endif
