gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_version,
  required: get_option('tests'))
if not (gst_check_dep.found() and gst_app_dep.found() and gst_controller_dep.found())
  subdir_done()
endif

# One row for each program, FOLDER/NAME.c, with its Meson suites. CI runs every program, and again
# under the sanitizers.
#   oclgrind: CI also runs it on the simulator, in the small scope (harness/suite.h).
#   slow: it starts first, so that no core is left idle at the end.
test_programs = {
  'elements/analysis': ['oclgrind'],
  'elements/colorspace/colorspace': ['oclgrind', 'slow'],
  'elements/colorspace/colorspace-caps': ['oclgrind'],
  'elements/colour/chromakey': ['oclgrind'],
  'elements/colour/lut': ['oclgrind'],
  'elements/combine': ['oclgrind'],
  'elements/compose/compositor': ['oclgrind'],
  'elements/compose/overlay': ['oclgrind'],
  'elements/denoise': ['oclgrind', 'slow'],
  'elements/fields/deinterlace': ['oclgrind'],
  'elements/fields/interpolate': ['oclgrind'],
  'elements/fields/ivtc': ['oclgrind'],
  'elements/filters': ['oclgrind', 'slow'],
  'elements/flow/flow': ['oclgrind', 'slow'],
  'elements/flow/flow-output': ['oclgrind'],
  'elements/geometry/geometry': ['oclgrind'],
  'elements/geometry/warp': ['oclgrind'],
  'elements/kernel/kernel': ['oclgrind', 'slow'],
  'elements/kernel/kernel-shaders': ['oclgrind'],
  'elements/scenecut': ['oclgrind'],
  'elements/script/script': ['oclgrind'],
  'elements/script/script-examples': ['oclgrind'],
  'elements/script/script-limits': ['oclgrind'],
  'elements/split/adapt': [],
  'elements/split/split': ['oclgrind', 'slow'],
  'elements/split/split-balance': [],
  'elements/split/split-faults': ['oclgrind'],
  'elements/stabilize': ['oclgrind'],
  'elements/tensor/integral': ['oclgrind'],
  'elements/tensor/tensor': ['oclgrind'],
  'elements/tracer': ['oclgrind'],
  'elements/vision': ['oclgrind', 'slow'],
  'elements/vision-model': ['oclgrind', 'slow'],
  'gst/api': [],
  'gst/compiling': ['slow'],
  'gst/conformance': ['slow'],
  'gst/foreign': [],
  'gst/format-watch': [],
  'gst/leaks': [],
  'gst/lifecycle': ['oclgrind'],
  'gst/memory': ['oclgrind'],
  'gst/picture': [],
  'gst/regions': [],
  'gst/streams': ['oclgrind'],
  'gst/window': [],
  'harness/self-test': [],
  'opencl/costs': ['oclgrind'],
  'opencl/device': ['oclgrind'],
  'opencl/disk-cache': ['oclgrind'],
  'opencl/faults': ['oclgrind', 'slow'],
  'opencl/formats': ['oclgrind', 'slow'],
  'opencl/fusion': ['oclgrind', 'slow'],
  'opencl/history': ['oclgrind'],
  'opencl/motion': ['oclgrind'],
  'opencl/reduce': ['oclgrind'],
  'opencl/vendors': [],
  'tools/batches': [],
  'tools/demo': [],
  'tools/preview': [],
  'tools/transcode': [],
  'tools/transcode-colour': [],
  'tools/transcode-damage': [],
  'tools/transcode-input': [],
  'tools/transcode-matrix': [],
  'tools/transcode-presets': [],
  'tools/transcode-tracks': [],
  'tools/transcode-video': [],
}

test_deps = picture_deps + [gst_check_dep, gst_app_dep, gst_controller_dep, gst_video_dep, opencl_dep, math_dep,
  dependency('gstreamer-allocators-1.0'), cc.find_library('dl', required: false)]
# The references' loops would be much of the sanitizers' time, were they built like the plugin there.
references = static_library('references',
  'reference/analysis.c',
  'reference/blur.c',
  'reference/colorspace.c',
  'reference/colour.c',
  'reference/compose.c',
  'reference/denoise.c',
  'reference/fields.c',
  'reference/geometry.c',
  'reference/invisible.c',
  'reference/lut.c',
  'reference/reference.c',
  'reference/samples.c',
  'reference/temporal.c',
  'reference/vision.c',
  'reference/warp.c',
  c_args: '-fno-sanitize=all',
  include_directories: root_include,
  dependencies: test_deps,
  override_options: ['optimization=2'],
)
# A program takes from this only what it calls, so the spy stands in only where it is asked.
harness = static_library('harness',
  '../elements/split/balance.c',
  '../elements/split/governor.c',
  '../gst/parse/text.c',
  '../gst/snippet/log.c',
  'fixtures/desktop.c',
  'fixtures/fake-devices.c',
  'fixtures/film.c',
  'fixtures/flow-scene.c',
  'fixtures/footage.c',
  'fixtures/live-code.c',
  'fixtures/retiming.c',
  'fixtures/scratch.c',
  'fixtures/stills.c',
  'fixtures/transcode.c',
  'gst/conformance/flow.c',
  'gst/conformance/negotiation.c',
  'gst/conformance/rig.c',
  'gst/conformance/seeks.c',
  'gst/conformance/subjects.c',
  'harness/compare.c',
  'harness/driver.c',
  'harness/layout.c',
  'harness/picture.c',
  'harness/pipeline.c',
  'harness/runner.c',
  'harness/stream.c',
  'harness/suite.c',
  'spy/calls.c',
  'spy/drivers.c',
  'spy/external.c',
  'spy/spy.c',
  link_whole: references,
  include_directories: root_include,
  dependencies: [test_deps, api_headers_dep],
)

fake_cuda = shared_library('cuda', 'fixtures/fake-cuda.c', soversion: '1',
  include_directories: root_include, dependencies: glib_dep)

test_env = environment({
  'GST_CL_TEST_FAKE_CUDA': fake_cuda.full_path(),
  'GST_PLUGIN_PATH_1_0': meson.project_build_root() / 'elements',
  'GST_PLUGIN_PATH': meson.project_build_root() / 'elements',
  'GST_CL_TEST_TRANSCODE': transcode_path,
  'GST_CL_TEST_LIBRARY': gstopencl_library.full_path(),
  'GST_CL_TEST_DOCS': meson.project_source_root() / 'docs',
  'GST_CL_TEST_EXAMPLES': meson.project_source_root() / 'examples',
  'GST_CL_TEST_DEVICES': devices_program.full_path(),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
if gtk_dep.found()
  test_env.set('GST_CL_TEST_PREVIEW', preview_program.full_path())
endif

foreach path, suites : test_programs
  name = path.split('/')[-1]
  # export_dynamic lets a test stand in for the OpenCL calls that the plugin makes.
  program = executable('test-' + name, path + '.c',
    link_with: [harness, ocl_library],
    include_directories: root_include,
    dependencies: [test_deps, gstopencl_dep],
    export_dynamic: true,
    override_options: ['optimization=0'],
  )
  needs = [plugin, fake_cuda, precompiler, devices_program]
  if path.startswith('tools/')
    needs += transcode_program
  endif
  if name == 'preview' and gtk_dep.found()
    needs += preview_program
  endif
  test(name, program, env: test_env, depends: needs, timeout: 3600, suite: suites,
    priority: 'slow' in suites ? 1 : 0)
endforeach

# For `.ci/run gpus`.
executable('gpu-sources', 'vendors/sources.c',
  link_with: harness,
  include_directories: root_include,
  dependencies: test_deps,
  export_dynamic: true,
  override_options: ['optimization=0'],
)

outcomes = executable('outcomes', 'harness/outcomes.c',
  link_with: harness,
  include_directories: root_include,
  dependencies: test_deps,
  override_options: ['optimization=0'],
)

# Neither runs under the sanitizers: a skipped case leaks, and the examples do not load their runtime.
if get_option('b_sanitize') == 'none'
  test('skips', find_program('harness/skips.py'), args: outcomes, env: test_env, timeout: 600)
  test('embed', find_program('gst/embed.py'), args: meson.project_build_root(), env: test_env,
    depends: [plugin, fake_cuda, embed_examples, typelib], timeout: 3600)
endif

test('server', find_program('server/run.py'),
  args: [server_path, get_option('b_sanitize') == 'none' ? [] : '--sanitized'],
  env: test_env, depends: [server_program, transcode_program, precompiler], timeout: 3600)
