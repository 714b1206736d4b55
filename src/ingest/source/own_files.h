/* The files that a job writes, which it must not read when they lie in a folder of its inputs. */
#pragma once

#include <glib.h>
#include <sys/stat.h>
#include <tacit/core.h>

/* Those that exist now, standard output and error among them. The caller unrefs the array. */
GArray *own_files_list(const tacit_options *options);
bool file_is_among(const GArray *files, const struct stat *status);
