gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_version,
  required: get_option('tests'))
if not (gst_check_dep.found() and gst_app_dep.found() and gst_controller_dep.found())
  subdir_done()
endif

trial = ['scratch.c', 'spy.c', 'spy-drivers.c', 'trial.c']
transcode_rig = trial + ['transcode-rig.c']
flow_scene = ['flow-scene.c']

# One row for each program: NAME.c, and the other sources that it needs.
test_programs = {
  'api': trial,
  'batches': transcode_rig,
  'cache': trial,
  'colorspace': ['colorspace-reference.c'],
  'colorspace-caps': [],
  'combine': [],
  'costs': trial,
  'demo': transcode_rig,
  'devices': trial,
  'faults': trial,
  'history': trial,
  'kernel': trial + ['editing.c', '../elements/kernel/log.c', '../gst/text.c'],
  'lifecycle': trial,
  'filters': [],
  'flow': flow_scene,
  'flow-output': flow_scene + trial,
  'formats': [],
  'fusion': [],
  'memory': [],
  'pathway': ['scratch.c'],
  'pictures': [],
  'preview': transcode_rig + ['desktop.c'],
  'reduce': [],
  'split': trial + ['split-rig.c'],
  'split-balance': ['../elements/split/balance.c'],
  'split-faults': trial + ['split-rig.c'],
  'script': trial + ['editing.c'],
  'script-examples': trial + ['editing.c'],
  'streams': [],
  'tracer': trial + ['split-rig.c'],
  'transcode': transcode_rig,
  'transcode-tracks': transcode_rig,
  'transcode-video': transcode_rig,
  'vision': [],
}

test_deps = [gst_check_dep, gst_app_dep, gst_controller_dep, gst_video_dep, opencl_dep, math_dep,
  cc.find_library('dl', required: false)]
harness = static_library('harness',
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
  dependencies: test_deps,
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

foreach name, sources : test_programs
  # export_dynamic lets a test stand in for the OpenCL calls that the plugin makes.
  program = executable('test-' + name, name + '.c', sources,
    link_with: [harness, ocl_library],
    include_directories: root_include,
    dependencies: [test_deps, gstopencl_dep],
    export_dynamic: true,
  )
  # The filters' maths runs on the device, where the host's sanitizers see nothing.
  test(name, program, env: test_env, depends: [plugin, plugin_precompiler], timeout: 3600,
    suite: name == 'filters' ? 'kernels' : 'host')
endforeach

# The examples are programs that know nothing of a sanitizer's runtime.
if get_option('b_sanitize') == 'none'
  test('embed', find_program('embed.py'), args: meson.project_build_root(), env: test_env,
    depends: [plugin, embed_examples, typelib], timeout: 3600, suite: 'docs')
endif
