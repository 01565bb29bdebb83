# What a program needs to take a file through filters into another file.
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version)
gst_audio_dep = dependency('gstreamer-audio-1.0', version: gst_version)
tool_deps = [plugin_static_dep, gst_app_dep, gst_audio_dep, gst_base_dep, gst_video_dep]
tool_lib = static_library('tool',
  'job.c', 'output.c', 'picture.c', 'pipeline.c', 'sidebyside.c', 'sound.c', 'speed.c',
  include_directories: root_include,
  dependencies: tool_deps,
)

custom_target(kwargs: precompiler_copy)

demo = executable('gst-cl-demo', 'demo.c',
  include_directories: root_include,
  link_with: tool_lib,
  dependencies: tool_deps,
)

devices_program = executable('gst-cl-devices', 'devices.c', dependencies: ocl_dep, install: true)
