/* The models of each cluster's handsets. */
#pragma once

#include "lookup/devices.h"
#include "stream/kmeans/clusterer.h"

/* `models` gives each point's number in `names`. Starts as {0}, with `devices` and `kmeans` set. */
typedef struct model_mix {
    const tacit_devices *devices;
    const clusterer *kmeans;

    dictionary names;
    GArray *kinds, *models;
} model_mix;

/* Notes the next point's TAC. False when out of memory. */
bool model_mix_add(model_mix *self, slice tac);
/* Appends ,"models":[...],"other_handsets":N. Its context is the mix. */
void model_mix_describe(void *mix, size_t cluster, buffer *out);
void model_mix_free(model_mix *self);
