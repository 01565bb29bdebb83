gtk_dep = dependency('gtk+-3.0', version: '>= 3.22',
  required: get_option('preview').disable_auto_if(meson.is_subproject()))
if not gtk_dep.found()
  subdir_done()
endif

preview_program = executable('gst-cl-preview',
  '../start.c',
  'control.c',
  'input.c',
  'line.c',
  'mailbox.c',
  'main.c',
  'notice.c',
  'panel.c',
  'renderer.c',
  'setting.c',
  'slider.c',
  'times.c',
  'transport.c',
  'view.c',
  'window.c',
  include_directories: root_include,
  dependencies: [plugin_static_dep, gtk_dep, gst_app_dep],
  install: true,
)
install_man('gst-cl-preview.1')
custom_target(kwargs: precompiler_copy)
