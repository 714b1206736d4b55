/* The file that a page is saved in. */
#pragma once

#include "base/slice.h"

#include <tacit/core.h>

/* Fails when the page would take the place of the job's `source`, which may be NULL, or of a file that its
 * options name. */
bool page_file_check(const char *path, const char *source, const tacit_options *options, tacit_error **error);
/* A reader sees the old page or the new one, never a part. */
bool page_file_save(const char *path, slice page, tacit_error **error);
