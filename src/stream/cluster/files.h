/* The files that the options of K-means name. */
#pragma once

#include "stream/cluster/model.h"

/* Reads stop-words, topics, and init or model. */
bool files_load(const tacit_options *options, cluster_model model, dictionary *stop_words,
                tacit_error **error);
/* That labels and save-model can be written, and replace neither the input nor another of the files. */
bool files_check_outputs(const tacit_options *options, const char *input, tacit_error **error);
bool files_save_model(cluster_model model, const char *path, tacit_error **error);
