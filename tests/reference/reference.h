/* What each filter should give, in doubles and simple loops, and checks of the plugin against it.
 * A filter is named as in a launch line: "clgamma gamma=2". */
#pragma once

#include "tests/harness/harness.h"

/* The unrounded result of one filter. */
Picture *reference_apply (const char *filter, const Picture *input);

/* Fails the test unless output is within the filter's tolerance of the reference's result.
 * The note goes into the failure's message. */
void assert_matches_reference (
    const char *filter, const Picture *input, const Picture *output, const char *note);

/* Runs one frame through a stream of one filter, and checks it so. */
void assert_stream_matches_reference (Stream *stream, const Picture *input, Layout layout);

/* Runs each filter of "a ! b ! c" alone on the result of the one before, checks each against its
 * reference, and returns the last result: what the chain must give, byte for byte. */
Picture *filter_step_by_step (const char *chain, const Picture *input);
