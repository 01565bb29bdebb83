subdir('gst/opencl')

api_deps = [gst_dep, gst_video_dep, opencl_dep]
api_include = include_directories('.')
api_headers_dep = declare_dependency(include_directories: api_include, dependencies: api_deps)
