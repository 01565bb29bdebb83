gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_version,
  required: get_option('tests'))
if not (gst_check_dep.found() and gst_app_dep.found() and gst_controller_dep.found())
  subdir_done()
endif

# One row for each program, FOLDER/NAME.c, with its suite. CI runs "host" again under the sanitizers. The
# others mostly test maths on the device, where those see nothing, or other people's codecs.
test_programs = {
  'elements/colorspace': 'other',
  'elements/colorspace-caps': 'host',
  'elements/combine': 'host',
  'elements/filters': 'other',
  'elements/flow': 'other',
  'elements/flow-output': 'other',
  'elements/kernel': 'host',
  'elements/script': 'host',
  'elements/script-examples': 'host',
  'elements/split': 'other',
  'elements/split-balance': 'host',
  'elements/split-faults': 'host',
  'elements/tracer': 'host',
  'elements/vision': 'other',
  'elements/vision-model': 'other',
  'gst/api': 'host',
  'gst/lifecycle': 'host',
  'gst/memory': 'host',
  'gst/streams': 'other',
  'harness/self-test': 'other',
  'opencl/costs': 'other',
  'opencl/device': 'host',
  'opencl/disk-cache': 'host',
  'opencl/faults': 'host',
  'opencl/formats': 'other',
  'opencl/fusion': 'other',
  'opencl/history': 'host',
  'opencl/reduce': 'other',
  'tools/batches': 'other',
  'tools/demo': 'other',
  'tools/preview': 'other',
  'tools/transcode': 'other',
  'tools/transcode-tracks': 'other',
  'tools/transcode-video': 'other',
}

test_deps = [gst_check_dep, gst_app_dep, gst_controller_dep, gst_video_dep, opencl_dep, math_dep,
  cc.find_library('dl', required: false)]
# A program takes from this only what it calls, so the spy stands in only where it is asked.
harness = static_library('harness',
  '../elements/split/balance.c',
  '../gst/parse/text.c',
  '../gst/snippet/log.c',
  'fixtures/desktop.c',
  'fixtures/fake-devices.c',
  'fixtures/flow-scene.c',
  'fixtures/live-code.c',
  'fixtures/scratch.c',
  'fixtures/transcode.c',
  'harness/compare.c',
  'harness/driver.c',
  'harness/layout.c',
  'harness/picture.c',
  'harness/pipeline.c',
  'harness/stream.c',
  'harness/suite.c',
  'reference/samples.c',
  'reference/colorspace.c',
  'reference/colour.c',
  'reference/reference.c',
  'reference/temporal.c',
  'reference/vision.c',
  'reference/blur.c',
  'spy/drivers.c',
  'spy/spy.c',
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

foreach path, suite : test_programs
  name = path.split('/')[-1]
  # export_dynamic lets a test stand in for the OpenCL calls that the plugin makes.
  program = executable('test-' + name, path + '.c',
    link_with: [harness, ocl_library],
    include_directories: root_include,
    dependencies: [test_deps, gstopencl_dep],
    export_dynamic: true,
    override_options: ['optimization=0'],
  )
  needs = [plugin, precompiler, devices_program]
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
  test('embed', find_program('gst/embed.py'), args: meson.project_build_root(), env: test_env,
    depends: [plugin, embed_examples, typelib], timeout: 3600, suite: 'docs')
endif
