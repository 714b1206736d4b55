/* The page about a repository, and its parts in their order. */
#pragma once

#include "report/census.h"

/* Inside a transaction. Its changes are those after the update `baseline`. */
bool repository_page_write(buffer *out, repository *store, int64_t baseline, tacit_error **error);

/* shares.c: the top models, and shares by brand and the other attributes. */
void add_shares(buffer *out, const census *all);
/* quality.c: statuses, the coverage curve and confidence. */
void add_statuses(buffer *out, const census *all);
void add_coverage(buffer *out, const census *all);
void add_confidence(buffer *out, const census *all);
/* shortlists.c: the busiest keys without a name, and the new, changed and removed ones. */
void add_unknowns(buffer *out, const census *all);
void add_changes(buffer *out, const census *all);
/* full_table.c: every key with its evidence, for the scripts in assets/. */
bool add_full_table(buffer *out, const census *all, repository *store, tacit_error **error);
/* A link to that table with one setting, which the caller frees. */
char *table_address(const char *name, const char *value);
/* samples.c: members of a JSON object with, for each of the first `count` keys, the records that name its
 * model and then [agent, handsets, records] for each sample. */
bool add_evidence(buffer *json, const census *all, size_t count, repository *store, tacit_error **error);

static inline const char *ranking_name(const census *all) {
    return all->ranking == BY_HANDSETS ? "handsets" : "records";
}
