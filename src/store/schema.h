/* The repository's tables and views. */
#pragma once

enum { REPOSITORY_APPLICATION_ID = 0x54616369, REPOSITORY_VERSION = 1 };

/* Step N takes a repository from version N to N + 1; an empty file is version 0. A released step never
 * changes. */
extern const char *const schema_steps[REPOSITORY_VERSION];
