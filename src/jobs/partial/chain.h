/* The published method as the paper's chain of jobs. No step holds more than one device's candidates.
 *
 *     extract         log -> word            count-tacs   log -> total
 *     filter          total + word  -> pair  (a reduce-side join by device)
 *     count-keywords  word -> count
 *     coefficient     count + pair -> score  (a reduce-side join by keyword)
 */
#pragma once

#include "jobs/partial/stream.h"
#include "recognize/method.h"

bool chain_extract(evidence *seen, const method_settings *settings, line_writer *out, tacit_error **error);
/* `candidates` is 0 for the default. */
bool chain_filter(const path_list *files, size_t candidates, line_writer *out, tacit_error **error);
bool chain_count_keywords(const path_list *files, line_writer *out, tacit_error **error);
bool chain_coefficient(const path_list *files, line_writer *out, tacit_error **error);
