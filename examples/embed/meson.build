# These use only what is installed, as an application does.
embed_examples = []
foreach name : ['flow', 'history', 'own-context', 'take-mem', 'wrap-mem']
  install_data(name + '.c', install_dir: examples_dir / 'embed')
  if tests_option.allowed()
    embed_examples += executable(name, name + '.c', dependencies: [gstopencl_dep, gst_app_dep])
  endif
endforeach
install_data('example.h', 'arrays.py', 'flow.py', 'frames.py', 'pytorch.py',
  install_dir: examples_dir / 'embed')
