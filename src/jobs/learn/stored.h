/* What jobs read from a repository beside its evidence: its keys, its method and its answers. */
#pragma once

#include "recognize/method.h"
#include "store/repository.h"

/* Fails when the evidence has another kind of key than the repository, or keys that identify people. */
bool stored_keys_admit(repository *store, evidence *seen, bool keys_are_tacs, tacit_error **error);
/* The key that a user typed: the TAC of an IMEI in any spelling, unless the repository was learned with
 * --key. The caller frees it. */
char *stored_key_parse(repository *store, const char *typed, tacit_error **error);

/* Takes the method, candidates and stop words of the stored answers, unless the options give one of them. */
bool stored_method_recall(repository *store, method_settings *method, const tacit_options *options,
                          tacit_error **error);
/* Stores the method, and tells whether the answers already follow from it. */
bool stored_method_replace(repository *store, const method_settings *method, bool *is_current,
                           tacit_error **error);

/* As answers_table, with manual answers in place. */
tacit_table *stored_answers(repository *store, const tacit_options *options, tacit_error **error);
