/* What an input's bytes turn out to be: UTF-8 text, or the typed rows of a binary format. */
#pragma once

#include "ingest/capture/capture.h"
#include "ingest/typed/source.h"

/* One of the two is set. */
typedef struct input_content {
    source *text;
    typed_source *typed;
} input_content;

typedef struct content_request {
    const char *name;
    capture *packets; /* NULL when captures are no input for the job */
} content_request;

/* Undoes compression and encoding. Takes over `bytes`, even when it fails, and NULL fails, so that calls can
 * nest. Errors leave the naming of the input to the caller. */
bool content_open(input_content *self, source *bytes, content_request request, tacit_error **error);
uint64_t content_progress(input_content self);
void content_close(input_content *self);
