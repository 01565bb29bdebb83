monitor = shared_module('gstmonitor', 'monitor.c', dependencies: [gst_base_dep, gst_video_dep])
reference = executable('reference', 'reference.c', dependencies: gstopencl_dep)

# The manual's commands are programs that know nothing of a sanitizer's runtime.
if get_option('b_sanitize') == 'none'
  test('docs', find_program('run.py'), args: meson.project_build_root(),
    depends: [monitor, reference, plugin, bench_program, devices_program, transcode_program],
    suite: 'slow', timeout: 7200, priority: 1)
  test('cameras', find_program('cameras.py'), args: gst_base_dep.version(), env: test_env,
    depends: plugin, timeout: 3600)
endif
