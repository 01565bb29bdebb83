server_option = get_option('server').disable_auto_if(meson.is_subproject()).require(
  transcode_path != '', error_message: 'gst-cl-server needs gst-cl-transcode')
server_deps = [
  dependency('libsoup-3.0', version: '>= 3.2', required: server_option),
  dependency('json-glib-1.0', version: '>= 1.6', required: server_option),
  dependency('sqlite3', version: '>= 3.38', required: server_option),
]

# Both are empty if it is not built.
server_program = []
server_path = ''
foreach dep : server_deps
  if not dep.found()
    subdir_done()
  endif
endforeach

server_program = executable('gst-cl-server',
  'catalog.c',
  'failure.c',
  'files.c',
  'http/api.c',
  'http/guard.c',
  'http/reply.c',
  'http/upload.c',
  'main.c',
  'queue.c',
  'recipe.c',
  'stills.c',
  'store.c',
  'transcoder.c',
  'workers.c',
  import('gnome').compile_resources('page', 'page/page.gresource.xml', source_dir: 'page'),
  dependencies: [private_dep, server_deps],
  install: true,
  install_rpath: library_rpath,
)
server_path = server_program.full_path()
install_man('gst-cl-server.1')
configure_file(input: 'gst-cl-server.service.in', output: 'gst-cl-server.service',
  configuration: {'BINDIR': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system')
