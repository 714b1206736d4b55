/* What a repository's catalogues say of its devices. */
#pragma once

#include "base/dictionary.h"
#include "store/repository.h"

enum { MOST_CATALOG_COLUMNS = 500, NO_HEADING = -1 };

/* Where the heading is among `headings`, give or take case and punctuation. */
int headings_find(const GPtrArray *headings, const char *heading);
/* The distinct headings of all catalogues, which the caller frees. */
GPtrArray *listings_headings(repository *store, tacit_error **error);

/* "" where it is not known. */
typedef struct sought_device {
    const char *model, *brand;
    bool is_overruled; /* a person gave the model, so what a list calls its TAC may be another device */
} sought_device;

typedef struct listings listings;

/* Matches every catalogue's rows to the devices, one for each of the `keys`. The values go into `texts`. */
listings *listings_match(repository *store, const GPtrArray *headings, const dictionary *keys,
                         const sought_device *devices, dictionary *texts, tacit_error **error);
void listings_free(listings *self);

/* "" when no catalogue has a value. */
const char *listings_cell(const listings *self, size_t device, size_t heading);

typedef enum { FACT_NAME, FACT_BRAND, FACT_TYPE, FACTS } listed_fact;

typedef struct listed_value {
    const char *text;   /* NULL when no catalogue has one, or equally good rows disagree */
    const char *source; /* "the catalogue NAME" */
} listed_value;

/* In our own words, whatever the list calls the column. */
listed_value listings_fact(const listings *self, size_t device, listed_fact fact);
