gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version)

devices_program = executable('gst-cl-devices', 'devices/main.c', dependencies: private_dep,
  install: true, install_rpath: library_rpath)
install_man('devices/gst-cl-devices.1')

subdir('transcode')
subdir('preview')
subdir('server')
