/* The page about a repository, and its parts in their order. */
#pragma once

#include "report/census.h"

bool repository_page_write(buffer *out, const census_request *request, tacit_error **error);

/* leaders.c: the top models and brands. */
void add_leaders(buffer *out, const census *all);
/* quality.c: statuses, the coverage curve and confidence. */
void add_statuses(buffer *out, const census *all);
void add_coverage(buffer *out, const census *all);
void add_confidence(buffer *out, const census *all);
/* shortlists.c: the busiest keys without a model, and the new and changed ones. */
void add_unknowns(buffer *out, const census *all);
void add_changes(buffer *out, const census *all);
/* full_table.c: every key with its evidence, for assets/table.js. */
bool add_full_table(buffer *out, const census *all, repository *store, tacit_error **error);
/* samples.c: JSON with, for each of the first `count` keys, the records that name its model and then
 * [agent, handsets, records] for each sample. */
bool add_evidence(buffer *json, const census *all, size_t count, repository *store, tacit_error **error);

static inline const char *ranking_name(const census *all) {
    return all->ranking == BY_HANDSETS ? "handsets" : "records";
}
