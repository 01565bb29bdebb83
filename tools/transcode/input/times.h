/* Keeps each frame's time and duration on its way from the decoder to the muxer. */
#pragma once

#include <gst/video/video.h>

/* The running time of @time at @pad, or NONE if it is outside the segment. */
GstClockTime tool_times_get_running (GstPad *pad, GstClockTime time);

/* For the blocked pads of a demuxer whose tracks are on one timeline: gives them all one segment
 * for good, from the earliest start. */
void tool_times_share_segment (GPtrArray *pads);

/* Gives the frames that pass @pad their running time, in one segment from 0, so that times always
 * rise. A frame that has no duration gets @usual_duration. */
void tool_times_straighten (GstPad *pad, GstClockTime usual_duration);

/* Gives each packet at @encoded the duration that its frame had at @raw, after the above. */
void tool_times_keep_durations (GstPad *raw, GstPad *encoded);

/* For the video's packets on their way to an MP4 muxer: keeps the last frames in the movie. */
void tool_times_cover_reordering (GstPad *encoded);
