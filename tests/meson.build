gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_version,
  required: get_option('tests'))
if not (gst_check_dep.found() and gst_app_dep.found() and gst_controller_dep.found())
  subdir_done()
endif

# One row for each program, NAME.c, with its suite. CI runs "host" again under the sanitizers. The
# others mostly test maths on the device, where those see nothing, or other people's codecs.
test_programs = {
  'api': 'host',
  'batches': 'other',
  'cache': 'host',
  'colorspace': 'other',
  'colorspace-caps': 'host',
  'combine': 'host',
  'costs': 'other',
  'demo': 'other',
  'devices': 'host',
  'faults': 'host',
  'filters': 'other',
  'flow': 'other',
  'flow-output': 'other',
  'formats': 'other',
  'fusion': 'other',
  'history': 'host',
  'kernel': 'host',
  'lifecycle': 'host',
  'memory': 'host',
  'pathway': 'other',
  'pictures': 'other',
  'preview': 'other',
  'reduce': 'other',
  'script': 'host',
  'script-examples': 'host',
  'split': 'other',
  'split-balance': 'host',
  'split-faults': 'host',
  'streams': 'other',
  'tracer': 'host',
  'transcode': 'other',
  'transcode-tracks': 'other',
  'transcode-video': 'other',
  'vision': 'other',
}

test_deps = [gst_check_dep, gst_app_dep, gst_controller_dep, gst_video_dep, opencl_dep, math_dep,
  cc.find_library('dl', required: false)]
# A program takes from this only what it calls, so the spy stands in only where it is asked.
harness = static_library('harness',
  '../elements/kernel/log.c',
  '../elements/split/balance.c',
  '../gst/text.c',
  'colorspace-reference.c',
  'desktop.c',
  'editing.c',
  'flow-scene.c',
  'harness/compare.c',
  'harness/driver.c',
  'harness/layout.c',
  'harness/picture.c',
  'harness/stream.c',
  'harness/suite.c',
  'reference/color.c',
  'reference/point.c',
  'reference/reference.c',
  'reference/temporal.c',
  'reference/vision.c',
  'reference/window.c',
  'scratch.c',
  'split-rig.c',
  'spy.c',
  'spy-drivers.c',
  'transcode-rig.c',
  'trial.c',
  include_directories: root_include,
  dependencies: [test_deps, api_headers_dep],
)

test_env = environment({
  'GST_PLUGIN_PATH_1_0': meson.project_build_root() / 'elements',
  'GST_PLUGIN_PATH': meson.project_build_root() / 'elements',
  'GST_CL_TEST_TRANSCODE': transcode_program.full_path(),
  'GST_CL_TEST_LIBRARY': gstopencl_library.full_path(),
  'GST_CL_TEST_DOCS': meson.project_source_root() / 'docs',
  'GST_CL_TEST_EXAMPLES': meson.project_source_root() / 'examples',
  'GST_CL_TEST_DEVICES': devices_program.full_path(),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
if gtk_dep.found()
  test_env.set('GST_CL_TEST_PREVIEW', preview_program.full_path())
endif

foreach name, suite : test_programs
  # export_dynamic lets a test stand in for the OpenCL calls that the plugin makes.
  program = executable('test-' + name, name + '.c',
    link_with: [harness, ocl_library],
    include_directories: root_include,
    dependencies: [test_deps, gstopencl_dep],
    export_dynamic: true,
    override_options: ['optimization=0'],
  )
  needs = [plugin, plugin_precompiler, devices_program]
  if suite != 'host'
    needs += transcode_program
  endif
  if name == 'preview' and gtk_dep.found()
    needs += preview_program
  endif
  test(name, program, env: test_env, depends: needs, timeout: 3600, suite: suite)
endforeach

# The examples are programs that know nothing of a sanitizer's runtime.
if get_option('b_sanitize') == 'none'
  test('embed', find_program('embed.py'), args: meson.project_build_root(), env: test_env,
    depends: [plugin, embed_examples, typelib], timeout: 3600, suite: 'docs')
endif
