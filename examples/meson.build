examples_dir = get_option('datadir') / meson.project_name() / 'examples'
install_data(
  'cameras.py',
  'chroma-key.pix',
  'edges.pix',
  'grayscale.pix',
  'haar.pix',
  'heat.cl',
  'hough-lines.pix',
  'life.pix',
  'logo.png',
  'ripple.cl',
  'teal-orange.cube',
  'template-matching.pix',
  'trails.pix',
  install_dir: examples_dir,
)
subdir('embed')
