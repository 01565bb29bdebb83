embed_kernel = generator(find_program('embed.py'),
  output: '@PLAINNAME@.h',
  arguments: ['@INPUT@', '@OUTPUT@'],
)

precompiler_folder = get_option('prefix') / get_option('libexecdir') / meson.project_name()

ocl_library = static_library('ocl',
  'backstage.c',
  'bell.c',
  'block.c',
  'buffer.c',
  'call.c',
  'chain.c',
  'context.c',
  'copy.c',
  'device.c',
  'diskcache.c',
  'divide.c',
  'error.c',
  'event.c',
  'frame.c',
  'generate.c',
  'geometry.c',
  'history.c',
  'lru.c',
  'move.c',
  'nest.c',
  'pass.c',
  'precompile.c',
  'profile.c',
  'program.c',
  'reduce.c',
  'scan.c',
  'sheet.c',
  'stage.c',
  'table.c',
  'tally.c',
  embed_kernel.process(
    'kernels/bell.cl',
    'kernels/block.cl',
    'kernels/colour.cl',
    'kernels/cpu.cl',
    'kernels/gpu.cl',
    'kernels/group.cl',
    'kernels/image.cl',
    'kernels/lanes.cl',
    'kernels/reduce.cl',
    'kernels/scan.cl',
    'kernels/sheet.cl',
    'kernels/store.cl',
    'kernels/tile.cl',
    'kernels/unpack.cl',
  ),
  c_args: ['-DG_LOG_DOMAIN="gst-opencl"', '-DPRECOMPILER_FOLDER="@0@"'.format(precompiler_folder)],
  dependencies: [glib_dep, opencl_dep, math_dep, dependency('dl')],
  implicit_include_directories: false,
  gnu_symbol_visibility: 'hidden',
)

ocl_dep = declare_dependency(
  link_with: ocl_library,
  include_directories: root_include,
  dependencies: [glib_dep, opencl_dep, math_dep],
)

precompiler = executable('gst-cl-precompiler', 'precompiler.c',
  dependencies: ocl_dep,
  install: true,
  install_dir: precompiler_folder,
)

# For custom_target () in each folder whose plugin or programs run without being installed.
precompiler_copy = {
  'input': precompiler,
  'output': precompiler.name(),
  'command': ['cp', '-f', '@INPUT@', '@OUTPUT@'],
  'build_by_default': true,
}
