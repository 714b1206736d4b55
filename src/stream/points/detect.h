/* The formats that only points come in, and tables that only look different when they hold points. */
#pragma once

#include "ingest/layout.h"

/* One whole line a row: svmlight, and arrays or plain text. */
extern const table_format svmlight_format, whole_line_format;

/* Whether most of these lines are each an array or a number. */
bool lines_are_numbers(slice lines);
/* Whether the option `format` asks for whole lines. */
bool asks_for_lines(const tacit_options *options);

/* layout_detect, with those formats too. */
layout *point_layout_detect(slice sample, const tacit_options *options, tacit_error **error);
