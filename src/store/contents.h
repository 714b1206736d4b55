/* The files and streams whose evidence a repository holds, so that none counts twice.
 * Each call is inside a transaction. */
#pragma once

#include "base/fingerprint.h"
#include "store/repository.h"

typedef enum {
    CONTENT_NEW,
    CONTENT_GROWN, /* it took the place of a shorter copy */
    CONTENT_KNOWN, /* it, or a longer copy, was there already */
} content_fate;

typedef struct content_outcome {
    content_fate fate;
    uint64_t records; /* that the repository gained */
    char other[200];  /* unless it is new: "NAME, loaded on DATE" */
} content_outcome;

/* A fingerprinter that can tell for sure which of the contents a log starts with. */
fingerprinter *contents_new_fingerprinter(repository *self, tacit_error **error);
/* It is known if there is content with this digest and at least `records`, and otherwise new. */
bool contents_find(repository *self, const fingerprint *print, uint64_t records, content_outcome *outcome,
                   tacit_error **error);
/* Starts a content without records, for sightings_add and contents_count to fill. */
bool contents_insert(repository *self, const char *name, const fingerprint *print, int64_t *id,
                     tacit_error **error);
bool contents_count(repository *self, int64_t id, uint64_t records, tacit_error **error);
/* Compares a filled content with the others, and removes those that another holds, which may be itself.
 * `noted` may be NULL. */
bool contents_settle(repository *self, int64_t id, const fingerprinter *noted, content_outcome *outcome,
                     tacit_error **error);

/* Copies and settles each content of `other`, whose totals were already added. */
typedef void content_listener(void *context, const char *name, const content_outcome *outcome);
bool contents_merge(repository *self, repository *other, content_listener *listen, void *context,
                    tacit_error **error);
