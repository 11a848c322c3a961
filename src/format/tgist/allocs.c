// The records of the allocation tracer.
#include "format/tgist/allocs_layout.h"
#include "format/tgist/reader.h"

bool tgist_on_allocs_traced(struct tgist_reader *reader, struct cursor *in, struct error *err)
{
    struct tgist_run *run = &reader->run;
    const struct import_options *options = reader->options;
    int64_t interval_bytes = (int64_t)tgist_read_below(in, ALLOCS_MAX_INTERVAL_BYTES + 1);
    if (run->allocs_table != 0) {
        cursor_fail(in);
        return true;
    }
    if (!profile_add_table(reader->profile, run->index, STR("allocations"), &run->allocs_table,
                           err)) {
        return false;
    }
    if ((options->wants & (WANT_ALLOCATIONS | WANT_OWN_ALLOCATIONS)) != 0) {
        ledger_init(&run->ledger, reader->profile, run->index, &options->window, interval_bytes,
                    ALLOCS_SAMPLING_BIAS);
    }
    return true;
}

static void apply(struct ledger *ledger, enum allocs_event event, uint64_t address, int64_t size,
                  stack_id stack)
{
    switch (event) {
    case ALLOCS_ALLOCATE:
        ledger_allocate(ledger, address, size, stack);
        break;
    case ALLOCS_FREE:
        ledger_free(ledger, address);
        break;
    case ALLOCS_KEEP:
        ledger_keep(ledger);
        break;
    case ALLOCS_MAP:
        ledger_map(ledger, address, size, stack);
        break;
    case ALLOCS_UNMAP:
        ledger_unmap(ledger, address, size);
        break;
    case ALLOCS_REMAP:
        ledger_remap(ledger, address, size, stack);
        break;
    case ALLOCS_START:
        ledger_restart(ledger);
        break;
    default:
        ledger_exit(ledger);
    }
}

static void read_events(struct tgist_reader *reader, struct cursor *in, uint64_t count)
{
    struct ledger *ledger = &reader->run.ledger;
    int64_t time_ns = 0;
    uint64_t address = 0;
    for (uint64_t i = 0; i < count; i++) {
        enum allocs_event event = (enum allocs_event)tgist_read_below(in, ALLOCS_EVENTS);
        unsigned fields = allocs_field_count(event);
        time_ns += (int64_t)tgist_read_below(in, (uint64_t)(MAX_TIME_NS / 2 - time_ns));
        uint64_t step = fields > 0 ? cursor_varint(in) : 0;
        address += step >> 1 ^ -(step & 1);
        int64_t size = fields > 1 ? (int64_t)tgist_read_below(in, ALLOCS_MAX_BYTES + 1) : 0;
        stack_id stack = fields > 2 ? tgist_read_stack(reader, in) : (stack_id){0};
        if (in->failed) {
            return;
        }
        ledger_advance(ledger, time_ns);
        // The highest bits can hold a tag.
        apply(ledger, event, address % ALLOCS_MAX_BYTES, size, stack);
    }
    reader->run.last_ns = LARGER(reader->run.last_ns, time_ns);
}

bool tgist_on_allocs_events(struct tgist_reader *reader, struct cursor *in, struct error *err)
{
    (void)err;
    struct tgist_run *run = &reader->run;
    thread_id thread = tgist_read_thread(reader, in)->id;
    uint64_t count = tgist_read_below(in, cursor_left(in));
    if (run->allocs_table == 0) {
        cursor_fail(in);
        return true;
    }
    reader->profile->tables.items[run->allocs_table].row_count += (int64_t)count;
    const struct heap_window *window = &reader->options->window;
    uint32_t wanted = reader->options->run;
    if (run->ledger.profile != NULL && (wanted == 0 || wanted == reader->run_count)) {
        ledger_switch(&run->ledger, thread);
        read_events(reader, in, window->is_named && window->spans == NULL ? 0 : count);
    }
    return true;
}

bool tgist_on_allocs_gap(struct tgist_reader *reader, struct cursor *in, struct error *err)
{
    (void)err;
    static const struct {
        const char *code;
        const char *words;
    } gaps[ALLOCS_GAPS] = {
        [ALLOCS_NOT_LOADED] = {"allocs_not_traced",
                               "could not be traced: a static or setuid program does not load the "
                               "tracer, nor does one whose environment was cleared. Link it "
                               "dynamically, or run a copy without the setuid bit"},
        [ALLOCS_OWN_MALLOC] = {"allocs_incomplete",
                               "are missing where they use the malloc that is linked into it; link "
                               "the allocator dynamically, or leave it out"},
        [ALLOCS_OWN_NEW] = {"allocs_incomplete",
                            "are missing where they use C++ new, which its allocator serves "
                            "without malloc; record with the C library's allocator"},
    };
    uint64_t gap = cursor_varint(in);
    struct str name = tgist_read_text(in);
    name = name.length > 0 ? name : STR("the program");
    if (gap != ALLOCS_NO_GAP && gap < ALLOCS_GAPS) {
        warning_add(&reader->profile->warnings, SEVERITY_WARNING, gaps[gap].code,
                    "the allocations of %.*s %s", STR_ARGS(name), gaps[gap].words);
    }
    return true;
}
