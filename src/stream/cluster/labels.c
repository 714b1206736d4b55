#include "stream/cluster/labels.h"

#include "base/error.h"

#include <errno.h>
#include <unistd.h>

bool labels_open(labels *self, const char *path, tacit_error **error) {
    self->path = path;
    self->file = fopen(path, "ae");
    return self->file || fail(error, "%s: cannot write: %s", path, g_strerror(errno));
}

bool labels_skip(labels *self, label_gap gap) {
    if (!self->file)
        return true;
    if (self->gap_count > self->first_gap && self->gaps[self->gap_count - 1].point == gap.point) {
        self->gaps[self->gap_count - 1].rows += gap.rows;
        return true;
    }
    if (!RESERVE(self->gaps, self->gap_capacity, self->gap_count + 1))
        return false;
    self->gaps[self->gap_count++] = gap;
    return true;
}

static void write_label(labels *self, int64_t label) {
    char text[24], *start = text + sizeof text;
    *--start = '\n';
    for (int64_t rest = ABS(label); rest || *start == '\n'; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (label < 0)
        *--start = '-';
    self->size += fwrite_unlocked(start, 1, (size_t)(text + sizeof text - start), self->file);
}

static void catch_up(labels *self) {
    /* A pipe can't be cut, and needs no cutting. */
    if (!self->began && ftruncate(fileno(self->file), (off_t)self->size))
        errno = 0;
    self->began = true;
    for (; self->first_gap < self->gap_count && self->gaps[self->first_gap].point <= self->written;
         self->first_gap++)
        for (uint64_t row = 0; row < self->gaps[self->first_gap].rows; row++)
            write_label(self, -1);
}

void labels_add(labels *self, int64_t label) {
    catch_up(self);
    write_label(self, label);
    self->written++;
}

bool labels_flush(labels *self, tacit_error **error) {
    if (!self->file)
        return true;
    catch_up(self);
    if (self->first_gap)
        memmove(self->gaps, self->gaps + self->first_gap,
                (self->gap_count -= self->first_gap) * sizeof *self->gaps);
    self->first_gap = 0;
    return (!fflush(self->file) && !ferror(self->file)) ||
           fail(error, "%s: cannot write: %s", self->path, g_strerror(errno));
}

void labels_free(labels *self) {
    if (self->file)
        (void)fclose(self->file);
    free(self->gaps);
    *self = (labels){0};
}
