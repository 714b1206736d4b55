/* Recognising device models in logs. */
#ifndef TACIT_LEARN_H
#define TACIT_LEARN_H

#include <tacit/arrow.h>
#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads files, folders or "-" and returns one row for each TAC, sorted by TAC, with the columns
 * tac, model, brand, family, status, confidence, jaccard, handsets and records.
 * With the option `db`, it adds the evidence to that repository and returns all of its answers. A file
 * that cannot be read is then named in an error, after the others have been added. */
TACIT_API tacit_table *tacit_learn(const char *const *inputs, size_t input_count,
                                   const tacit_options *options, tacit_error **error);

/* Learns from data that comes in several calls, with the options of tacit_learn, which must outlive it.
 * One thread at a time uses a learner; tacit_options_cancel stops it from another.
 *
 * With the option `db`, each file and table is a load of that repository, and all records together are one.
 * With `load-id` too, everything is one load. tacit_learner_finish commits them; a long job may commit whole
 * files and tables sooner. After a failure, only free the learner. */
typedef struct tacit_learner tacit_learner;

/* Bytes that need no terminator. {0} is an absent value. */
typedef struct tacit_text {
    const char *data;
    size_t size;
} tacit_text;

/* One request or flow. Values are spelt as in a log, and a record without a usable IMEI is skipped with a
 * warning. The options `hosts` and `radio` ask for the fields of their name with the values "host" and
 * "radio". */
typedef struct tacit_record {
    tacit_text imei, user_agent;
    tacit_text model_hint; /* Sec-CH-UA-Model */
    tacit_text host, radio;
    int64_t time; /* microseconds since 1970, or 0 if unknown */
} tacit_record;

TACIT_API tacit_learner *tacit_learner_new(const tacit_options *options, tacit_error **error);
/* It copies what it needs of them. */
TACIT_API bool tacit_learner_add_records(tacit_learner *learner, const tacit_record *records, size_t count,
                                         tacit_error **error);
/* Takes over the stream, and finds its columns as it does a log's. The same table twice counts once. */
TACIT_API bool tacit_learner_add_arrow(tacit_learner *learner, struct ArrowArrayStream *table,
                                       tacit_error **error);
TACIT_API bool tacit_learner_add_paths(tacit_learner *learner, const char *const *inputs, size_t input_count,
                                       tacit_error **error);
/* Returns what tacit_learn does. Call it once. */
TACIT_API tacit_table *tacit_learner_finish(tacit_learner *learner, tacit_error **error);
TACIT_API void tacit_learner_free(tacit_learner *learner);

/* Scores a file of answers against a list of right ones. Returns the columns figure, percent, right and of
 * or, with the option `misses`, a row for each TAC that is wrong. */
TACIT_API tacit_table *tacit_evaluate(const char *answers, const char *truth, const tacit_options *options,
                                      tacit_error **error);

/* Writes a made-up log, the same for the same `seed` and `rows` options. */
TACIT_API bool tacit_simulate(const tacit_options *options, tacit_writer *write, void *context,
                              tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
