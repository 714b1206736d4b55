/* What jobs read from a repository beside its evidence: its keys and its method. */
#pragma once

#include "recognize/method.h"
#include "store/repository.h"

/* Fails when the repository has another kind of key. Inside a transaction, it then has this kind. */
bool stored_keys_admit(repository *store, bool keys_are_tacs, tacit_error **error);
/* Fails for keys that identify people. */
bool stored_keys_check(evidence *seen, tacit_error **error);
/* The key that a user typed: the TAC of an IMEI in any spelling, unless the repository was learned with
 * --key. The caller frees it. */
char *stored_key_parse(repository *store, const char *typed, tacit_error **error);

/* Takes the method, candidates and stop words of the stored answers, unless the options give one of them. */
bool stored_method_recall(repository *store, method_settings *method, const tacit_options *options,
                          tacit_error **error);
/* Stores the method, and tells whether the answers already follow from it. */
bool stored_method_replace(repository *store, const method_settings *method, bool *is_current,
                           tacit_error **error);
