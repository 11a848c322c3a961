#include "format/bundle/tables.h"

#include "format/bundle/cells.h"
#include "format/bundle/conditions.h"
#include "format/instruments/kinds.h"

static unsigned kind_of(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(table_kinds); i++) {
        if (str_is(name, table_kinds[i].name)) {
            return table_kinds[i].want;
        }
    }
    return 0;
}

/// UNKNOWN if one of the stores has not been counted.
static int64_t row_count_of(const struct bundle_run *run, struct member_range stores)
{
    int64_t sum = 0;
    for (size_t i = stores.first; i < stores.end && sum != UNKNOWN; i++) {
        int64_t count = run->stores.items[i].row_count;
        sum = count == UNKNOWN ? UNKNOWN : sum + count;
    }
    return sum;
}

static bool count_rows(struct bundle_run *run, struct member_range stores, struct error *err)
{
    for (size_t i = stores.first; i < stores.end; i++) {
        if (!store_count_rows(&run->stores.items[i], run->files, err)) {
            return false;
        }
    }
    return true;
}

static bool take_if_filled(struct bundle_run *run, struct str candidate, struct str *name,
                           struct error *err)
{
    struct member_range stores = bundle_run_stores_of(run, candidate);
    if (!count_rows(run, stores, err)) {
        return false;
    }
    *name = row_count_of(run, stores) != 0 ? candidate : *name;
    return true;
}

bool tables_choose_samples(struct bundle_run *run, const struct import_options *options,
                           struct str *name, struct error *err)
{
    *name = STR("");
    for (size_t i = 0; i < COUNT_OF(table_kinds) && name->length == 0; i++) {
        if (table_kinds[i].want == WANT_SAMPLES &&
            !take_if_filled(run, str_from(table_kinds[i].name), name, err)) {
            return false;
        }
    }
    if (options->table == NULL) {
        return true;
    }
    *name = STR("");
    return take_if_filled(run, str_from(options->table), name, err);
}

struct used_column {
    size_t index;
    enum cell_coding coding;
    uint64_t last_value; // Neighbouring rows mostly agree, and then `cells` has the answer already.
};

struct table_feed {
    struct cell_decoder *decoder;
    const struct store *store;
    struct table_reader reader;
    ARRAY(struct column) columns;
    ARRAY(struct cell) cells;
    struct used_column used[ROLE_COUNT];
    size_t used_count;
    size_t row;
};

static void table_feed_deinit(struct table_feed *feed)
{
    table_reader_deinit(&feed->reader);
    array_deinit(&feed->columns);
    array_deinit(&feed->cells);
}

static bool feed_row(void *context, const char *row, struct error *err)
{
    struct table_feed *feed = context;
    for (size_t i = 0; i < feed->used_count; i++) {
        struct used_column *used = &feed->used[i];
        struct cell *cell = &feed->cells.items[used->index];
        uint64_t value = 0;
        if (!store_cell(&feed->store->columns[used->index], row, &value)) {
            *cell = (struct cell){CELL_EMPTY};
        } else if (value != used->last_value &&
                   !cell_decode(feed->decoder, used->coding, value, cell, err)) {
            return false;
        }
        used->last_value = value;
    }
    feed->row++;
    return table_reader_add_row(&feed->reader, feed->cells.items, err) ||
           error_wrap(err, "%sbulkstore: row %zu", feed->store->folder, feed->row);
}

static void describe_columns(struct table_feed *feed)
{
    const struct store *store = feed->store;
    feed->columns.count = feed->cells.count = 0;
    for (size_t i = 0; i < store->column_count; i++) {
        const struct store_column *column = &store->columns[i];
        bool is_stack = cell_coding_is_stack(cell_coding_of(column->type));
        ARRAY_PUSH(&feed->columns,
                   (struct column){column->mnemonic, is_stack ? STR("backtrace") : column->type});
        ARRAY_PUSH(&feed->cells, (struct cell){CELL_EMPTY});
    }
}

static bool choose_columns(struct table_feed *feed, bool is_samples, struct error *err)
{
    const struct store *store = feed->store;
    feed->used_count = 0;
    for (enum column_role role = ROLE_TIME; role < ROLE_COUNT; role++) {
        int index = feed->reader.column_of[role];
        struct str type = index < 0 ? STR("") : store->columns[index].type;
        enum cell_coding coding = cell_coding_of(type);
        if (is_samples && role == ROLE_STACK && !cell_coding_is_stack(coding)) {
            return bundle_unknown(feed->decoder->run->files, err,
                                  "the table %.*s has stacks of the type \"%.*s\"",
                                  STR_ARGS(store->name), STR_ARGS(type));
        }
        // No real cpu-profile table was at hand, so its type of weight is not trusted for a unit.
        if (coding == CODING_NANOSECONDS && str_is(store->name, "cpu-profile")) {
            coding = CODING_NUMBER;
        }
        if (index >= 0) {
            feed->used[feed->used_count++] =
                (struct used_column){(size_t)index, coding, UINT64_MAX};
        }
    }
    return true;
}

static bool check_columns_are_stored(const struct table_feed *feed, struct error *err)
{
    for (size_t i = 0; i < feed->used_count; i++) {
        const struct store_column *column = &feed->store->columns[feed->used[i].index];
        if (column->bits == 0) {
            return bundle_unknown(feed->decoder->run->files, err,
                                  "the rows of the table %.*s lack its column %.*s",
                                  STR_ARGS(feed->store->name), STR_ARGS(column->mnemonic));
        }
    }
    return true;
}

static bool read_table(struct cell_decoder *decoder, struct member_range stores, struct error *err)
{
    struct bundle_run *run = decoder->run;
    CLEANUP(table_feed_deinit) struct table_feed feed = {decoder};
    for (size_t i = stores.first; i < stores.end; i++) {
        struct store *store = &run->stores.items[i];
        bool is_samples = kind_of(store->name) == WANT_SAMPLES;
        feed.store = store;
        feed.row = 0;
        describe_columns(&feed);
        if (i > stores.first) {
            table_reader_start_part(&feed.reader, feed.columns.items, feed.columns.count);
        } else if (!table_reader_init(&feed.reader, run->profile, run->index, store->name,
                                      feed.columns.items, feed.columns.count, err)) {
            return false;
        }
        if (!choose_columns(&feed, is_samples, err) ||
            (is_samples && !conditions_read_request(run, store, err)) ||
            !store_visit_rows(store, run->files, feed_row, &feed, err) ||
            !check_columns_are_stored(&feed, err)) {
            return false;
        }
    }
    return table_reader_finish(&feed.reader, err);
}

static bool list_table(struct bundle_run *run, struct str name, struct member_range stores,
                       unsigned wants, struct error *err)
{
    uint32_t table = 0;
    if (((wants & WANT_CONTENTS) != 0 && !count_rows(run, stores, err) &&
         !bundle_run_do_without(run, name, err)) ||
        !profile_add_table(run->profile, run->index, name, &table, err)) {
        return false;
    }
    run->profile->tables.items[table].row_count = row_count_of(run, stores);
    return true;
}

/// A report can do without any table but that of its samples.
static bool read_side_table(struct cell_decoder *decoder, struct str name,
                            struct member_range stores, struct error *err)
{
    struct import_mark mark = import_mark(decoder->run->profile);
    if (read_table(decoder, stores, err)) {
        return true;
    }
    import_roll_back(decoder->run->profile, mark);
    return bundle_run_do_without(decoder->run, name, err) &&
           list_table(decoder->run, name, stores, 0, err);
}

/// Also those that no sample is in.
static bool list_images(struct address_spaces *spaces, struct error *err)
{
    struct profile *profile = spaces->run->profile;
    int64_t target = profile->runs.items[spaces->run->index].conditions.target_pid;
    uint32_t unused = 0;
    if (target != UNKNOWN && !address_spaces_find(spaces, target, &unused, err)) {
        return false;
    }
    for (size_t i = 0; i < spaces->of_pid.count; i++) {
        struct image_map *map = &spaces->of_pid.items[i].images;
        for (size_t j = 0; j < map->images.count; j++) {
            image_intern(&map->images.items[j], profile);
        }
    }
    return true;
}

bool tables_read(struct bundle_run *run, struct symbol_library *library, struct str samples,
                 unsigned wants, struct error *err)
{
    CLEANUP(cell_decoder_deinit) struct cell_decoder decoder;
    cell_decoder_init(&decoder, run, library);
    for (struct member_range stores = {0}; stores.end < run->stores.count;) {
        struct str name = run->stores.items[stores.end].name;
        stores = bundle_run_stores_of(run, name);
        bool is_wanted = (kind_of(name) & wants & ~(unsigned)WANT_SAMPLES) != 0;
        if (!(str_equal(name, samples) ? read_table(&decoder, stores, err)
              : is_wanted              ? read_side_table(&decoder, name, stores, err)
                                       : list_table(run, name, stores, wants, err))) {
            return false;
        }
    }
    return (wants & WANT_CONTENTS) == 0 || list_images(&decoder.frames.spaces, err);
}
