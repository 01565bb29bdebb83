/* Compares a frame with a warped neighbour. */
#include "denoise.h"

OclPlanes
denoise_compare (OclChain *chain, const OclPlanes *planes, const DenoiseNeighbour *neighbour)
{
  const OclGeometry *video = &planes->geometry;
  OclPlanes cells = denoise_new_map (chain, planes, 4),
            blurred = denoise_new_map (chain, planes, 4);
  OclBuffer *scores[DENOISE_REACH];

  for (gint i = 0; i < DENOISE_REACH; i++)
    scores[i] = ocl_chain_realize (chain, neighbour->cut_scores[neighbour->cut_scores[i] ? i : 0]);
  for (gint field = 0; field < MIN (video->fields, video->height); field++) {
    DenoiseComponent luma = denoise_get_component (planes, field), chroma = { { 0 } };
    OclFlowExtent flow = ocl_flow_get_extent (neighbour->flow, NULL, field);
    OclPlane map = ocl_planes_get (&cells, field);
    OclPlane vectors = { ocl_chain_realize (chain, neighbour->flow), 0,
      { flow.offset, flow.stride, flow.width, flow.height } };
    gint chroma_step =
        (video->planes[2].offset_bytes - video->planes[1].offset_bytes) / (gint) sizeof (float);

    if (video->format.n_components > 1)
      chroma = denoise_get_component (planes, video->fields + field);
    denoise_launch (chain, "denoise_compare", 1, map.extent.height, denoise_component_arg (&luma),
        denoise_component_arg (&chroma), ocl_value (gint32, chroma_step),
        ocl_reads (planes->buffer), ocl_reads (neighbour->planes.buffer),
        ocl_reads_plane (&vectors), ocl_value (float, flow.scale_y), ocl_reads (scores[0]),
        ocl_reads (scores[1]), ocl_reads (scores[2]), ocl_writes_plane (&map));
    denoise_launch (chain, "denoise_blur_down", 1, map.extent.height, ocl_reads_plane (&map),
        ocl_writes (blurred.buffer));
  }
  ocl_chain_drop_buffer (chain, cells.buffer);
  return blurred;
}

void
denoise_judge (OclChain *chain, const char *kernel, const OclPlanes *planes,
    const OclPlanes *differences, OclBuffer *noise, const float weights[4], OclKernelArg input,
    const OclPlanes *map, OclBuffer *second_map)
{
  const OclGeometry *video = &planes->geometry;
  float chroma_area = (float) (1 << (video->format.sub_x[1] + video->format.sub_y[1]));

  for (gint field = 0; field < MIN (video->fields, video->height); field++) {
    OclPlane from = ocl_planes_get (differences, field), to = ocl_planes_get (map, field);

    denoise_launch (chain, kernel, 1, to.extent.height, ocl_reads_plane (&from), ocl_reads (noise),
        ocl_value (gint32, field),
        ocl_value (gint32, video->format.n_components > 1 ? video->fields : 0),
        ocl_value (float, chroma_area), { .value = weights, .size = sizeof (float[4]) }, input,
        ocl_writes_plane (&to), ocl_writes (second_map));
  }
}
