# The plugin goes where GStreamer looks with no variable set, if the prefix allows.
plugin_dir = get_option('plugindir')
if plugin_dir != ''
  # As given.
elif installs_for_system and gst_dep.type_name() == 'pkgconfig'
  plugin_dir = gst_dep.get_variable('pluginsdir')
elif get_option('prefix') == import('fs').expanduser('~/.local')
  plugin_dir = get_option('datadir') / 'gstreamer-1.0' / 'plugins'
else
  plugin_dir = get_option('libdir') / 'gstreamer-1.0'
endif

plugin = shared_library('gstopencl', 'plugin.c',
  dependencies: [gstopencl_dep, dependency('dl')],
  install: true,
  install_dir: plugin_dir,
  install_rpath: library_rpath,
)
meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
summary('Plugin', get_option('prefix') / plugin_dir, section: 'Installs')
