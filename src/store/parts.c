#include "store/parts.h"

#include "base/error.h"
#include "base/options.h"
#include "recognize/evidence_codec.h"
#include "store/legacy.h"
#include "store/spill.h"
#include "store/sql.h"

#include <zstd.h>

enum {
    SUM = 0, /* in place of a load's id */
    COMPRESSION_LEVEL = 1,
    LARGEST_CHUNK = 256 << 20,
    PART_OVERHEAD = 2048, /* reading any part takes as long as so many more bytes would */
    LEAST_TO_JOIN = 8,
    MEMORY_SHARES = 4,
};

evidence *parts_new_evidence(const repository *self) {
    return evidence_spilling((size_t)option_number(self->options, "memory") / MEMORY_SHARES, spill_to_file);
}

typedef struct packer {
    tacit_writer *write;
    void *context;
    ZSTD_CCtx *compressor;
    buffer chunk;
} packer;

static bool compress_chunk(void *context, const char *data, size_t size, tacit_error **error) {
    packer *self = context;
    size_t most = ZSTD_compressBound(size);
    char *room = buffer_room(&self->chunk, most);
    if (!room || ZSTD_isError(size = ZSTD_compress2(self->compressor, room, most, data, size)))
        return fail_memory(error);
    return self->write(self->context, room, size, error);
}

static bool pack(evidence *seen, tacit_writer *write, void *context, tacit_error **error) {
    packer state = {write, context, ZSTD_createCCtx(), {0}};
    if (!state.compressor)
        return fail_memory(error);
    ZSTD_CCtx_setParameter(state.compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(state.compressor, ZSTD_c_checksumFlag, 1);
    bool ok = evidence_encode(seen, compress_chunk, &state, error);
    ZSTD_freeCCtx(state.compressor);
    buffer_free(&state.chunk);
    return ok;
}

typedef struct unpacker {
    repository *from; /* NULL for chunks in memory */
    evidence_decoder *decoder;
    ZSTD_DCtx *decompressor;
    buffer chunk;
} unpacker;

static unpacker unpacker_new(repository *from, evidence *into) {
    return (unpacker){from, evidence_decoder_new(into, SLICE("")), ZSTD_createDCtx(), {0}};
}

static void unpacker_free(unpacker *self) {
    evidence_decoder_free(self->decoder);
    ZSTD_freeDCtx(self->decompressor);
    buffer_free(&self->chunk);
}

static bool decode_chunk(unpacker *self, slice bytes, tacit_error **error) {
    unsigned long long size = ZSTD_getFrameContentSize(bytes.data, bytes.size);
    char *room = size <= LARGEST_CHUNK ? buffer_room(&self->chunk, (size_t)size) : NULL;
    if (self->chunk.failed || !self->decompressor)
        return fail_memory(error);
    if (!room || ZSTD_decompressDCtx(self->decompressor, room, (size_t)size, bytes.data, bytes.size) != size)
        return fail_as(error, TACIT_ERROR_DAMAGED, "packed evidence is damaged");
    return evidence_decode(self->decoder, (slice){room, (size_t)size}, error);
}

static bool take_chunk(void *context, sqlite3_stmt *row, tacit_error **error) {
    unpacker *self = context;
    tacit_error *own = NULL;
    if (options_check_cancel(self->from->options, &own) && decode_chunk(self, sql_bytes(row, 0), &own))
        return true;
    if (tacit_error_get_code(own) == TACIT_ERROR_DAMAGED)
        sql_fail_damaged(self->from, error);
    error_move(error, own);
    return false;
}

#define CHUNKS_OF(condition)                                                                                 \
    "SELECT chunks.bytes FROM parts JOIN chunks ON part = id WHERE " condition " ORDER BY id, chunks.rowid"

static bool read_chunks(repository *self, const char *sql, const sql_value *values, evidence *into,
                        tacit_error **error) {
    unpacker state = unpacker_new(self, into);
    bool ok = sql_each(self, sql, values, take_chunk, &state, error);
    unpacker_free(&state);
    return ok;
}

static void free_bytes(void *bytes) {
    g_bytes_unref(bytes);
}

static bool keep_chunk(void *context, const char *data, size_t size, tacit_error **error G_GNUC_UNUSED) {
    packed_evidence *self = context;
    g_ptr_array_add(self->chunks, g_bytes_new(data, size));
    self->bytes += size;
    return true;
}

static slice chunk_at(const packed_evidence *self, guint index) {
    slice chunk;
    chunk.data = g_bytes_get_data(self->chunks->pdata[index], &chunk.size);
    return chunk;
}

bool packed_evidence_make(packed_evidence *self, evidence *seen, tacit_error **error) {
    *self = (packed_evidence){.chunks = g_ptr_array_new_with_free_func(free_bytes)};
    return pack(seen, keep_chunk, self, error);
}

bool packed_evidence_read(const packed_evidence *self, evidence *into, tacit_error **error) {
    unpacker state = unpacker_new(NULL, into);
    bool ok = true;
    for (guint index = 0; ok && index < self->chunks->len; index++)
        ok = decode_chunk(&state, chunk_at(self, index), error);
    unpacker_free(&state);
    return ok;
}

void packed_evidence_free(packed_evidence *self) {
    g_clear_pointer(&self->chunks, g_ptr_array_unref);
}

typedef struct part_writer {
    repository *to;
    int64_t id, bytes;
} part_writer;

static bool part_start(part_writer *self, repository *to, tacit_error **error) {
    *self = (part_writer){.to = to};
    return sql_integer(to, "SELECT coalesce(max(id), 0) + 1 FROM parts", NULL, &self->id, error);
}

static bool insert_chunk(void *context, const char *data, size_t size, tacit_error **error) {
    part_writer *self = context;
    self->bytes += (int64_t)size;
    return sql_run(self->to, "INSERT INTO chunks VALUES (?, ?)",
                   VALUES(as_integer(self->id), as_blob((slice){data, size})), error);
}

static bool part_finish(const part_writer *self, int64_t load, bool is_summed, tacit_error **error) {
    return sql_run(
        self->to, "INSERT INTO parts VALUES (?, ?, ?, ?)",
        VALUES(as_integer(self->id), as_integer(load), as_integer(self->bytes), as_integer(is_summed)),
        error);
}

static bool add_part(repository *self, int64_t load, bool is_summed, evidence *seen, tacit_error **error) {
    part_writer part;
    return part_start(&part, self, error) && pack(seen, insert_chunk, &part, error) &&
           part_finish(&part, load, is_summed, error);
}

bool parts_add(repository *self, int64_t load, evidence *seen, tacit_error **error) {
    return add_part(self, load, false, seen, error);
}

bool parts_add_packed(repository *self, int64_t load, const packed_evidence *packed, tacit_error **error) {
    part_writer part;
    bool ok = part_start(&part, self, error);
    for (guint index = 0; ok && index < packed->chunks->len; index++)
        ok = insert_chunk(&part, chunk_at(packed, index).data, chunk_at(packed, index).size, error);
    return ok && part_finish(&part, load, false, error);
}

static bool copy_chunk(void *part, sqlite3_stmt *row, tacit_error **error) {
    slice chunk = sql_bytes(row, 0);
    return insert_chunk(part, chunk.data, chunk.size, error);
}

bool parts_copy(repository *self, int64_t load, repository *from, int64_t from_load, tacit_error **error) {
    part_writer part;
    return part_start(&part, self, error) &&
           sql_each(from, CHUNKS_OF("load = ?"), VALUES(as_integer(from_load)), copy_chunk, &part, error) &&
           (!part.bytes || part_finish(&part, load, false, error));
}

/* The sum counts as not summed. */
static bool delete_parts(repository *self, int64_t load, bool are_summed, tacit_error **error) {
    const sql_value *which = VALUES(as_integer(load), as_integer(are_summed));
    return sql_run(self,
                   "DELETE FROM chunks WHERE part IN (SELECT id FROM parts WHERE load = ? AND is_summed = ?)",
                   which, error) &&
           sql_run(self, "DELETE FROM parts WHERE load = ? AND is_summed = ?", which, error);
}

static bool join_parts(repository *self, int64_t load, bool are_summed, tacit_error **error) {
    const sql_value *which = VALUES(as_integer(load), as_integer(are_summed), as_integer(LEAST_TO_JOIN));
    int64_t is_due;
    if (!sql_integer(self,
                     "SELECT count(*) >= ?3 AND sum(bytes) >= 2 * max(bytes) FROM parts"
                     " WHERE load = ?1 AND is_summed = ?2",
                     which, &is_due, error))
        return false;
    if (!is_due)
        return true;
    evidence *joined = parts_new_evidence(self);
    bool ok = read_chunks(self, CHUNKS_OF("load = ? AND is_summed = ?"),
                          VALUES(as_integer(load), as_integer(are_summed)), joined, error) &&
              delete_parts(self, load, are_summed, error) && add_part(self, load, are_summed, joined, error);
    evidence_free(joined);
    return ok;
}

bool parts_join(repository *self, int64_t load, tacit_error **error) {
    return join_parts(self, load, true, error) && join_parts(self, load, false, error);
}

bool parts_forget_sum(repository *self, tacit_error **error) {
    return delete_parts(self, SUM, false, error) &&
           (!sqlite3_changes(self->database) || sql_run(self, "UPDATE parts SET is_summed = 0", NULL, error));
}

bool parts_remove(repository *self, int64_t load, tacit_error **error) {
    return delete_parts(self, load, true, error) &&
           (!sqlite3_changes(self->database) || parts_forget_sum(self, error)) &&
           delete_parts(self, load, false, error);
}

bool parts_read_load(repository *self, int64_t load, evidence *into, tacit_error **error) {
    return read_chunks(self, CHUNKS_OF("load = ?"), VALUES(as_integer(load)), into, error);
}

static bool renew_sum(repository *self, evidence *sum, int64_t left_out, tacit_error **error) {
    /* The old sum goes first, so that the new one takes its pages. */
    return delete_parts(self, SUM, false, error) &&
           sql_run(self, "UPDATE parts SET is_summed = 1 WHERE NOT is_summed AND id <> ?",
                   VALUES(as_integer(left_out)), error) &&
           add_part(self, SUM, false, sum, error);
}

/* The latest part stays out of the sum, since it is the likeliest to be replaced. The others are summed when
 * they take half as long again to read as the largest alone. */
bool parts_read_all(repository *self, evidence *into, tacit_error **error) {
    int64_t latest, has_sum, is_due;
    if (!sql_integer(self, "SELECT max(id) FROM parts WHERE NOT is_summed AND load", NULL, &latest, error) ||
        !sql_integer(self, "SELECT count(*) FROM parts WHERE load = ?", VALUES(as_integer(SUM)), &has_sum,
                     error) ||
        !sql_integer(
            self,
            "SELECT 2 * sum(bytes + ?2) > 3 * max(bytes + ?2) FROM parts WHERE NOT is_summed AND id <> ?1",
            VALUES(as_integer(latest), as_integer(PART_OVERHEAD)), &is_due, error))
        return false;
    bool has_legacy = false;
    return (has_sum || legacy_read(self, into, &has_legacy, error)) &&
           read_chunks(self, CHUNKS_OF("NOT is_summed AND id <> ?"), VALUES(as_integer(latest)), into,
                       error) &&
           (self->mode == REPOSITORY_READ || !(is_due || has_legacy) ||
            renew_sum(self, into, latest, error)) &&
           read_chunks(self, CHUNKS_OF("id = ?"), VALUES(as_integer(latest)), into, error);
}
