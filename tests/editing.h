/* Streams that run a user's code, in an element named "code". */
#pragma once

#include "reference/color.h"
#include "trial.h"

/* @chain is a launch description with name=code in it. @source may be NULL. */
Stream *code_stream_new (const char *chain, const char *source);

/* Fails the test unless the start or the first frame gives an error that has @words in it. */
void assert_code_refused (const char *chain, const char *source, const char *words);

/* The next message of @type, or NULL if none comes in time. */
GstMessage *stream_pop_message (Stream *stream, GstMessageType type, GstClockTime patience);

/* Filters @input until the result is within a code of @after. Until then it must be @before. */
void await_edit (Stream *stream, const Picture *input, const Picture *before, const Picture *after);

/* Filters @input until a warning comes, which must have @words in it. The result must stay @same.
 */
void await_warning (Stream *stream, const Picture *input, const Picture *same, const char *words);

/* Returns @picture with its red, green and blue times @gain. */
Picture *picture_times (const Picture *picture, double gain);

/* Fails the test unless the next element message has all of @fields: "x=1, y=2.5". */
void assert_reports (Stream *stream, const char *fields);
