# Only this program links FFmpeg, whose build may be under the GPL. These are 5.1's versions.
transcode_option = get_option('transcode').disable_auto_if(meson.is_subproject())
transcode_deps = [
  dependency('libavcodec', version: '>= 59.37', required: transcode_option),
  dependency('libavfilter', version: '>= 8.44', required: transcode_option),
  dependency('libavformat', version: '>= 59.27', required: transcode_option),
  dependency('libavutil', version: '>= 57.28', required: transcode_option),
  dependency('libswscale', version: '>= 6.7', required: transcode_option),
  dependency('libass', version: '>= 0.15', required: transcode_option),
]

# What the tests and the benchmark need to find it. Both are empty if it is not built.
transcode_program = []
transcode_path = ''
foreach dep : transcode_deps
  if not dep.found()
    subdir_done()
  endif
endforeach

transcode_program = executable('gst-cl-transcode',
  'av/av.c',
  'av/colour.c',
  'av/frame.c',
  'av/graph.c',
  'av/log.c',
  'av/pixels.c',
  'chain/assembly.c',
  'chain/chain.c',
  'chain/cues.c',
  'chain/elements.c',
  'chain/filters.c',
  'chain/overlay.c',
  'chain/shape.c',
  'chain/speed.c',
  'input/clock.c',
  'input/cursor.c',
  'input/decoder.c',
  'input/demuxer.c',
  'input/extent.c',
  'input/facts.c',
  'input/gpu.c',
  'input/input.c',
  'input/reader.c',
  'input/sequence.c',
  'input/survey.c',
  'interrupt.c',
  'jobs/batch.c',
  'jobs/footage.c',
  'jobs/job.c',
  'jobs/movie.c',
  'jobs/slot.c',
  'jobs/thumbnails.c',
  'main.c',
  'monitor.c',
  'options.c',
  'output.c',
  'presets.c',
  'report/json.c',
  'report/probe.c',
  'report/progress.c',
  'report/report.c',
  'write/captions.c',
  'write/copy.c',
  'write/formats.c',
  'write/muxer.c',
  'write/picture.c',
  'write/quality.c',
  'write/sound-format.c',
  'write/sound.c',
  'write/tags.c',
  'write/text.c',
  'write/track.c',
  'write/tracks.c',
  'write/video.c',
  dependencies: [private_dep, gst_app_dep, math_dep, transcode_deps],
  install: true,
  install_rpath: library_rpath,
)
transcode_path = transcode_program.full_path()
install_man('gst-cl-transcode.1')
