#include "tracer.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../timer/timer.h"
#include "sampling.h"

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,*-identifier-naming): where the loader found argc.
extern void *__libc_stack_end __attribute__((weak));

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,*-identifier-naming): every sanitizer has it.
extern void __sanitizer_set_report_path(const char *path) __attribute__((weak));

static void *refuse_one(size_t size)
{
    (void)size;
    return NULL;
}

static void *refuse_many(size_t count, size_t size)
{
    return refuse_one(count * size);
}

CHANNEL_THREAD_LOCAL struct traced_thread self;
// An older dlsym calls calloc, and does without the block.
struct allocator next = {refuse_one, refuse_many};
_Atomic bool traces_every_block = true;

static struct channel_memory *channel;
static _Atomic bool is_on;
static uint64_t interval_bytes;
static pthread_key_t end_key;
static bool has_end_key;
static _Atomic bool is_constructed;

void *next_function(const char *name, void *_Atomic *cache)
{
    if (*cache == NULL) {
        *cache = dlsym(RTLD_NEXT, name);
    }
    return *cache;
}

static void switch_off(void)
{
    is_on = false;
    traces_every_block = false;
}

static inline void send(unsigned event, unsigned field_count, struct channel_allocation fields)
{
    uint64_t *room = channel_reserve(&self.writer, sizeof fields);
    if (room == NULL) {
        // The writer has waited for seconds, so the recorder is gone or stuck.
        switch_off();
        return;
    }
    *(struct channel_allocation *)room = fields;
    channel_publish(&self.writer, CHANNEL_ALLOCS + event, field_count * sizeof *room,
                    channel_now_ns());
}

static inline void send_event(enum allocs_event event, const void *address, size_t size,
                              uint64_t stack)
{
    if (is_on) {
        send(event, allocs_field_count(event),
             (struct channel_allocation){(uint64_t)address, size, stack});
    }
}

static uint64_t capture(struct call_site site)
{
    int saved_errno = errno;
    uint64_t hash = is_on ? stacks_capture(&self.writer, site) : 0;
    errno = saved_errno;
    return hash;
}

void tracer_allocated(const void *block, size_t size, struct call_site site)
{
    if (!traces_every_block) {
        // A thread's first allocation comes here before anything was drawn.
        bool is_first = self.countdown == 0;
        self.countdown = is_on ? sampling_draw(&self.random, interval_bytes) : UINT64_MAX;
        if (is_first && tracer_skips(size)) {
            return;
        }
        if (is_first) {
            self.countdown = sampling_draw(&self.random, interval_bytes);
        }
        if (block != NULL) {
            sampled_add(block);
        }
    }
    if (block != NULL) {
        send_event(ALLOCS_ALLOCATE, block, size, capture(site));
    }
}

bool tracer_freeing(const void *block)
{
    bool is_told =
        block != NULL && (traces_every_block || (sampled_may_hold(block) && sampled_remove(block)));
    if (is_told) {
        send_event(ALLOCS_FREE, block, 0, 0);
    }
    return is_told;
}

void tracer_kept(const void *block)
{
    if (!traces_every_block) {
        sampled_add(block);
    }
    send_event(ALLOCS_KEEP, NULL, 0, 0);
}

void tracer_mapped(enum allocs_event event, const void *address, size_t size, struct call_site site)
{
    send_event(event, address, size, capture(site));
}

void tracer_unmapping(const void *address, size_t size)
{
    size_t page = getauxval(AT_PAGESZ);
    if ((uint64_t)address % page == 0) {
        send_event(ALLOCS_UNMAP, address, (size + page - 1) / page * page, 0);
    }
}

/// A program's earliest constructors run before the C library has set `environ`.
static struct channel_memory *attach(void)
{
    if (environ != NULL || &__libc_stack_end == NULL) {
        return channel_attach();
    }
    char **words = __libc_stack_end;
    environ = words + (uintptr_t)words[0] + 2;
    struct channel_memory *memory = channel_attach();
    environ = NULL;
    return memory;
}

static void end_thread(void *unused)
{
    (void)unused;
    channel_close(&self.writer);
}

static void announce_process(void)
{
    stacks_start(channel->timer_period_ns > 0);
    self.random ^= (uint64_t)channel_now_ns();
    send_event(ALLOCS_START, NULL, 0, 0);
}

static void find_allocator(void)
{
    next = (struct allocator){dlsym(RTLD_NEXT, "malloc"),         dlsym(RTLD_NEXT, "calloc"),
                              dlsym(RTLD_NEXT, "realloc"),        dlsym(RTLD_NEXT, "free"),
                              dlsym(RTLD_NEXT, "aligned_alloc"),  dlsym(RTLD_NEXT, "memalign"),
                              dlsym(RTLD_NEXT, "posix_memalign"), dlsym(RTLD_NEXT, "mmap"),
                              dlsym(RTLD_NEXT, "munmap")};
}

static void start_process(void)
{
    find_allocator();
    channel = attach();
    if (channel == NULL || !channel->traces_allocs) {
        switch_off();
        return;
    }
    interval_bytes = channel->allocs_interval_bytes;
    traces_every_block = interval_bytes == 0;
    has_end_key = pthread_key_create(&end_key, end_thread) == 0;
    is_on = true;
    announce_process();
}

void tracer_begin_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    // A sanitizer allocates while it starts, and until then the C library's functions cannot be
    // used.
    if (__sanitizer_set_report_path != NULL && !is_constructed) {
        if (next.free == NULL) {
            find_allocator();
        }
        return;
    }
    int saved_errno = errno;
    self.writer.waits_when_full = true;
    pthread_once(&once, start_process);
    self.random ^= (uint64_t)channel_now_ns() * 31 + (uint64_t)&self;
    if (has_end_key) {
        pthread_setspecific(end_key, &self);
    }
    self.has_begun = true;
    errno = saved_errno;
}

static void after_fork(void)
{
    if (tracer_enter()) {
        announce_process();
        tracer_leave();
    }
}

/// The binary that defines what lies at the address. A program's stub for a library's function is
/// no definition.
static const void *definer_of(const void *address)
{
    Dl_info info = {0};
    const ElfW(Sym) *symbol = NULL;
    bool is_found =
        address != NULL && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) != 0;
    return is_found && (symbol == NULL || symbol->st_shndx != SHN_UNDEF) ? info.dli_fbase : NULL;
}

/// The standard operator new calls malloc, but one that comes with another allocator does not.
static enum allocs_gap find_gap(void)
{
    const void *first = definer_of(dlsym(RTLD_DEFAULT, "malloc"));
    if (first != NULL && first != definer_of(&next)) {
        return ALLOCS_OWN_MALLOC;
    }
    const void *allocator = definer_of((void *)next.malloc);
    if (allocator == definer_of((void *)getauxval)) {
        return ALLOCS_NO_GAP;
    }
    bool has_new = definer_of(dlsym(RTLD_DEFAULT, "_Znwm")) == allocator;
    dlerror();
    return has_new ? ALLOCS_OWN_NEW : ALLOCS_NO_GAP;
}

__attribute__((constructor)) static void start(void)
{
    is_constructed = true;
    if (!tracer_enter()) {
        return;
    }
    int saved_errno = errno;
    if (is_on) {
        pthread_atfork(NULL, NULL, after_fork);
        send(ALLOCS_GAP, 1, (struct channel_allocation){find_gap()});
    }
    errno = saved_errno;
    tracer_leave();
}

/// Later destructors may still free blocks, which is traced as ever.
__attribute__((destructor)) static void end_process(void)
{
    if (tracer_enter()) {
        send_event(ALLOCS_EXIT, NULL, 0, 0);
        channel_close(&self.writer);
        tracer_leave();
    }
}

EXPORTED int dlclose(void *handle) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    static void *_Atomic next_dlclose;
    int result = NEXT(dlclose, &next_dlclose)(handle);
    stacks_forget_code();
    return result;
}
