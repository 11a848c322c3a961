// The program that docs/guide.md profiles. It draws a frame every 16 ms while a thread indexes in
// the background, and it freezes once, when mail arrives.
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile unsigned sink;

APART static void hash_block(unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++) {
        sink = sink * 31 + i;
    }
}

static void *index_mail(void *unused)
{
    for (int block = 0; block < 250; block++) {
        hash_block(2000000);
        usleep(4000);
    }
    return unused;
}

APART static int is_address(const char *text)
{
    regex_t pattern;
    regcomp(&pattern, "^[a-z0-9._]+@[a-z0-9]+([.][a-z]+)+$", REG_EXTENDED | REG_NOSUB);
    int found = regexec(&pattern, text, 0, NULL, 0) == 0;
    regfree(&pattern);
    return found;
}

APART static void receive_mail(int count)
{
    for (int i = 0; i < count; i++) {
        char sender[64];
        snprintf(sender, sizeof sender, "user%d@example.com", i);
        sink += (unsigned)is_address(sender);
    }
}

APART static void draw_frame(void)
{
    for (unsigned pixel = 0; pixel < 300000; pixel++) {
        sink ^= pixel;
    }
}

int main(void)
{
    pthread_t indexer;
    pthread_create(&indexer, NULL, index_mail, NULL);
    for (int frame = 0; frame < 100; frame++) {
        if (frame == 50) {
            receive_mail(20000);
        }
        draw_frame();
        usleep(16000);
    }
    return pthread_join(indexer, NULL);
}
