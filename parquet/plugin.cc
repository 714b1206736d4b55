// Parquet through Arrow's libparquet, whose interface is C++. See src/ingest/parquet/plugin.h.
extern "C" {
#include "ingest/parquet/plugin.h"
}

#include <algorithm>
#include <arrow/array/array_nested.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <cstring>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

using arrow::Result;
using arrow::Status;
using std::shared_ptr;

struct parquet_file {
    shared_ptr<arrow::io::ReadableFile> bytes;
    shared_ptr<parquet::FileMetaData> metadata;
    std::vector<int64_t> rows_before;
    std::vector<int> field_of_leaf;
    std::vector<std::pair<std::string, std::string>> constants;
};

namespace {

constexpr int64_t READ_BYTES = 256 << 10, FEWEST_BATCH_ROWS = 256, MOST_BATCH_ROWS = 128 << 10,
                  WRITTEN_GROUP_ROWS = 256 << 10;

// libparquet fails both by status and by exception, and neither may reach C.
template <typename Step> bool attempt(char **problem, Step step) {
    Status status;
    try {
        status = step();
    } catch (const std::exception &thrown) {
        status = Status::Invalid(thrown.what());
    }
    if (!status.ok())
        *problem = strdup(status.message().c_str());
    return status.ok();
}

// Nulls that take no memory. A struct keeps its fields, so that the later columns keep their places.
shared_ptr<arrow::Array> unread_column(const shared_ptr<arrow::DataType> &type, int64_t rows) {
    if (type->id() != arrow::Type::STRUCT)
        return std::make_shared<arrow::NullArray>(rows);
    arrow::ArrayVector children;
    arrow::FieldVector fields;
    for (const auto &field : type->fields()) {
        children.push_back(unread_column(field->type(), rows));
        fields.push_back(arrow::field(field->name(), children.back()->type()));
    }
    return std::make_shared<arrow::StructArray>(arrow::struct_(fields), rows, children);
}

// A group that fell back to plain pages would have every value hashed into a dictionary again.
bool is_dictionary_encoded(const parquet::ColumnChunkMetaData &chunk) {
    auto is_dictionary = [](parquet::Encoding::type encoding) {
        return encoding == parquet::Encoding::RLE_DICTIONARY ||
               encoding == parquet::Encoding::PLAIN_DICTIONARY;
    };
    const auto &pages = chunk.encoding_stats();
    if (pages.empty())
        return std::ranges::any_of(chunk.encodings(), is_dictionary);
    return std::ranges::all_of(pages, [&](const auto &page) {
        return page.page_type == parquet::PageType::DICTIONARY_PAGE || is_dictionary(page.encoding);
    });
}

class GroupReader : public arrow::RecordBatchReader {
  public:
    Status Open(const parquet_file &file, const parquet_request &request) {
        // Arrow's default pool keeps some 60 MiB that it has freed, and is no faster here.
        arrow::MemoryPool *pool = arrow::system_memory_pool();
        parquet::ReaderProperties pages(pool);
        pages.enable_buffered_stream();
        pages.set_buffer_size(READ_BYTES);
        pages.set_page_checksum_verification(true);
        std::vector<int> leaves;
        for (int leaf = 0; leaf < file.metadata->num_columns(); leaf++)
            if (!request.wanted || request.wanted[file.field_of_leaf[leaf]])
                leaves.push_back(leaf);
        parquet::arrow::FileReaderBuilder builder;
        ARROW_RETURN_NOT_OK(builder.Open(file.bytes, pages, file.metadata));
        ARROW_ASSIGN_OR_RAISE(
            file_, builder.memory_pool(pool)->properties(Plan(*file.metadata, request, leaves))->Build());
        ARROW_ASSIGN_OR_RAISE(batches_, file_->GetRecordBatchReader(
                                            std::vector<int>(request.group >= 0, request.group), leaves));

        shared_ptr<arrow::Schema> stored;
        ARROW_RETURN_NOT_OK(file_->GetSchema(&stored));
        arrow::FieldVector fields = stored->fields();
        for (size_t field = 0; field < fields.size(); field++) {
            is_read_.push_back(!request.wanted || request.wanted[field]);
            if (!is_read_.back())
                fields[field] =
                    arrow::field(fields[field]->name(), unread_column(fields[field]->type(), 0)->type());
        }
        for (const auto &[name, value] : file.constants)
            if (stored->GetAllFieldIndices(name).empty()) {
                fields.push_back(arrow::field(name, arrow::utf8()));
                constants_.push_back(value.empty() ? arrow::MakeNullScalar(arrow::utf8())
                                                   : arrow::MakeScalar(value));
            }
        schema_ = arrow::schema(fields);
        return Status::OK();
    }

    shared_ptr<arrow::Schema> schema() const override {
        return schema_;
    }

    Status ReadNext(shared_ptr<arrow::RecordBatch> *out) override {
        try {
            ARROW_RETURN_NOT_OK(batches_->ReadNext(out));
            return *out ? Widen(out) : Status::OK();
        } catch (const std::exception &thrown) {
            return Status::Invalid(thrown.what());
        }
    }

  private:
    static parquet::ArrowReaderProperties Plan(const parquet::FileMetaData &metadata,
                                               const parquet_request &request,
                                               const std::vector<int> &leaves) {
        parquet::ArrowReaderProperties plan(/*use_threads=*/false);
        plan.set_pre_buffer(false);
        // Spark's old timestamps reach further than nanoseconds since 1970 do.
        plan.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
        if (request.group < 0)
            return plan;
        auto group = metadata.RowGroup(request.group);
        double bytes = 1;
        for (int leaf : leaves) {
            auto chunk = group->ColumnChunk(leaf);
            const parquet::ColumnDescriptor *column = metadata.schema()->Column(leaf);
            bool is_text =
                column->physical_type() == parquet::Type::BYTE_ARRAY && !column->logical_type()->is_decimal();
            bool is_kept = request.keeps_dictionaries && is_text && !column->max_repetition_level() &&
                           is_dictionary_encoded(*chunk);
            plan.set_read_dictionary(leaf, is_kept);
            // Encoded values grow as they are read.
            bytes += double(is_kept ? 0 : chunk->total_uncompressed_size()) +
                     double(chunk->num_values()) * (is_text && !is_kept ? 32 : 8);
        }
        double rows = double(request.batch_bytes) / bytes * double(group->num_rows());
        plan.set_batch_size(int64_t(std::clamp<double>(rows, FEWEST_BATCH_ROWS, MOST_BATCH_ROWS)));
        return plan;
    }

    Status Widen(shared_ptr<arrow::RecordBatch> *batch) const {
        int64_t rows = (*batch)->num_rows();
        arrow::ArrayVector columns;
        int taken = 0;
        for (bool is_read : is_read_)
            columns.push_back(is_read ? (*batch)->column(taken++)
                                      : unread_column(schema_->field(int(columns.size()))->type(), rows));
        for (const auto &value : constants_) {
            ARROW_ASSIGN_OR_RAISE(auto column, arrow::MakeArrayFromScalar(*value, rows));
            columns.push_back(column);
        }
        *batch = arrow::RecordBatch::Make(schema_, rows, columns);
        return (*batch)->Validate();
    }

    std::unique_ptr<parquet::arrow::FileReader> file_;
    std::unique_ptr<arrow::RecordBatchReader> batches_;
    shared_ptr<arrow::Schema> schema_;
    std::vector<bool> is_read_;
    arrow::ScalarVector constants_;
};

class Sink : public arrow::io::OutputStream {
  public:
    Sink(bool (*take)(void *, const char *, size_t), void *context) : take_(take), context_(context) {
    }
    Status Write(const void *data, int64_t size) override {
        position_ += size;
        return !closed_ && take_(context_, static_cast<const char *>(data), size_t(size))
                   ? Status::OK()
                   : Status::IOError("cannot write");
    }
    Result<int64_t> Tell() const override {
        return position_;
    }
    Status Close() override {
        closed_ = true;
        return Status::OK();
    }
    bool closed() const override {
        return closed_;
    }

  private:
    bool (*take_)(void *, const char *, size_t);
    void *context_;
    int64_t position_ = 0;
    bool closed_ = false;
};

parquet_file *open_file(int descriptor, const char *const *constants, char **problem) {
    auto file = std::make_unique<parquet_file>();
    for (; *constants; constants += 2)
        file->constants.emplace_back(constants[0], constants[1]);
    bool ok = attempt(problem, [&]() -> Status {
        ARROW_ASSIGN_OR_RAISE(file->bytes, arrow::io::ReadableFile::Open(descriptor));
        file->metadata = parquet::ReadMetaData(file->bytes);
        file->rows_before.push_back(0);
        for (int group = 0; group < file->metadata->num_row_groups(); group++)
            file->rows_before.push_back(file->rows_before.back() +
                                        file->metadata->RowGroup(group)->num_rows());
        const parquet::SchemaDescriptor *schema = file->metadata->schema();
        for (int leaf = 0; leaf < schema->num_columns(); leaf++)
            file->field_of_leaf.push_back(schema->group_node()->FieldIndex(*schema->GetColumnRoot(leaf)));
        return Status::OK();
    });
    return ok ? file.release() : nullptr;
}

bool read_group(const parquet_file *file, const parquet_request *request, ArrowArrayStream *out,
                char **problem) {
    return attempt(problem, [&]() -> Status {
        auto reader = std::make_shared<GroupReader>();
        ARROW_RETURN_NOT_OK(reader->Open(*file, *request));
        return arrow::ExportRecordBatchReader(reader, out);
    });
}

Status copy_batches(arrow::RecordBatchReader &batches, parquet::arrow::FileWriter &writer) {
    for (auto next : batches) {
        ARROW_ASSIGN_OR_RAISE(auto batch, next);
        ARROW_RETURN_NOT_OK(writer.WriteRecordBatch(*batch));
    }
    return writer.Close();
}

bool write_file(ArrowArrayStream *rows, bool (*take)(void *, const char *, size_t), void *context,
                char **problem) {
    return attempt(problem, [&]() -> Status {
        ARROW_ASSIGN_OR_RAISE(auto batches, arrow::ImportRecordBatchReader(rows));
        auto sink = std::make_shared<Sink>(take, context);
        auto layout = parquet::WriterProperties::Builder()
                          .compression(parquet::Compression::SNAPPY)
                          ->max_row_group_length(WRITTEN_GROUP_ROWS)
                          ->build();
        ARROW_ASSIGN_OR_RAISE(auto writer,
                              parquet::arrow::FileWriter::Open(
                                  *batches->schema(), arrow::default_memory_pool(), sink, layout,
                                  parquet::ArrowWriterProperties::Builder().store_schema()->build()));
        Status status = copy_batches(*batches, *writer);
        // The writer's destructor adds a footer, which would make half a table look whole.
        return status & sink->Close();
    });
}

} // namespace

extern "C" __attribute__((visibility("default"))) const parquet_plugin PARQUET_PLUGIN_SYMBOL = {
    open_file,
    [](const parquet_file *file) { return int(file->rows_before.size()) - 1; },
    [](const parquet_file *file, int group) { return file->rows_before[size_t(group)]; },
    read_group,
    [](parquet_file *file) { delete file; },
    write_file,
};
