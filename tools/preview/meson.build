gtk_dep = dependency('gtk+-3.0', version: '>= 3.22',
  required: get_option('preview').disable_auto_if(meson.is_subproject()))
if not gtk_dep.found()
  subdir_done()
endif

preview_program = executable('gst-cl-preview',
  'input.c',
  'launch-line.c',
  'main.c',
  'renderer.c',
  'sample-slot.c',
  'setting.c',
  'timing.c',
  'widgets/control.c',
  'widgets/editor.c',
  'widgets/notice.c',
  'widgets/panel.c',
  'widgets/slider.c',
  'widgets/times.c',
  'widgets/transport.c',
  'widgets/view.c',
  'window.c',
  dependencies: [private_dep, gtk_dep, gst_app_dep],
  install: true,
  install_rpath: library_rpath,
)
install_man('gst-cl-preview.1')
