/* The resources that any job may use. */
#include "base/options.h"

const option_spec base_options[] = {
    {{"threads", "N", NULL, "Threads to use (default: one for each processor)", 0}, OPTION_INTEGER, 1, 1024},
    {{"memory", "SIZE", "1G", "Memory for the job's data", 0}, OPTION_SIZE, 0x1p20, 0x1p50},
    {{"simd", "auto|avx2|portable", "auto", "The widest vector code to use", 0}, OPTION_CHOICE, 0, 0},
    {{"seed", "N", "1", "The seed of every random choice", 0}, OPTION_INTEGER, 0, 0x1p53},
    {{0}, 0, 0, 0},
};
